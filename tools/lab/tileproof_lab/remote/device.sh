# The device's side of `tileproof-lab remote`: sh device.sh FOLDER RUN_ID VERB [WORD...]
# It keeps to what Android's mksh and toybox, BusyBox and dash all have.
set -u
folder=$1 run_id=$2 verb=$3
shift 3

# A restart hands the same numbers to other processes, so the working folder is checked too.
living() {
  for pid in $(cat waiter.pid runner.pid 2>/dev/null); do
    if [ "$pid" != $$ ] && [ "/proc/$pid/cwd" -ef . ]; then echo "$pid"; fi
  done
}

halt() {
  for signal in TERM TERM TERM KILL; do
    pids=$(living)
    [ -n "$pids" ] || return 0
    # The last is the runner. The shell that waits for it then ends by itself.
    kill -s $signal "${pids##*[!0-9]}" 2>/dev/null
    sleep 1
  done
}

enter() { [ ! -L "$folder" ] && [ -O "$folder" ] && cd "$folder"; }
is_this_run() { [ "$(cat run_id 2>/dev/null)" = "$run_id" ]; }

case $verb in
  poll)
    if ! enter || ! is_this_run; then
      echo idle
      exit
    fi
    if [ -n "$(living)" ]; then
      echo running
    elif [ -s exit_code ]; then
      echo "ended $(cat exit_code)"
    else
      echo idle
    fi
    cat "results/$1" 2>/dev/null || true
    ;;
  prepare)
    mkdir -p "${folder%/*}/" || exit
    [ -e "$folder" ] || mkdir -m 700 "$folder" || exit
    enter || { echo "$folder belongs to another user" >&2; exit 1; }
    halt
    is_this_run || rm -rf results log
    if [ "$1" = without-results ]; then rm -rf results; fi
    rm -f exit_code waiter.pid runner.pid && echo "$run_id" >run_id
    ;;
  unpack)
    # Without -o, Android 9's tar fails unless it may give the files to root.
    enter && tar -xof -
    ;;
  try)
    enter && "$@"
    ;;
  start)
    enter || exit
    # Detached, so that the run goes on while the link is down.
    (
      trap '' HUP
      # Were the subshell redirected instead, mksh would keep a copy of the link open.
      exec </dev/null >>log 2>&1
      "$@" &
      echo $! >runner.pid
      wait $!
      echo $? >exit_code
    ) &
    echo $! >waiter.pid
    ;;
  pack)
    enter || exit
    # BusyBox's tar may lack -T, and no tar makes an empty archive.
    set -- run_id
    while read -r name; do
      if [ -f "$name" ]; then set -- "$@" "$name"; fi
    done
    tar -cf - "$@"
    ;;
  halt)
    if enter && is_this_run; then halt; fi
    ;;
  remove)
    if enter; then rm -rf "$PWD"; fi
    ;;
esac
