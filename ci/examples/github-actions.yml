# A driver gate for GitHub Actions. Copy it to .github/workflows/ in the driver's repository.
# NOT RUN on GitHub. actionlint accepts it, and tests/farms runs its first and its gate step.
#
# The machine needs a GPU, and tileproof and tileproof-report on its PATH (docs/installing.md).
name: Driver gate
on: pull_request
permissions:
  contents: read

jobs:
  gate:
    runs-on: [self-hosted, linux]
    steps:
      # First, or a build that fails would upload the last job's verdict from this machine.
      - name: Forget earlier results
        run: rm -rf results
      - uses: actions/checkout@v4
        with: {path: candidate}
      - uses: actions/checkout@v4
        with:
          path: baseline
          ref: ${{ github.event.pull_request.base.sha }}
      - name: Build both drivers
        run: | # EDIT: each build must leave the driver's manifest at build/icd.json
          make -C baseline
          make -C candidate
      - name: Gate
        run: |
          for driver in baseline candidate; do
            # Exit code 1 is for the gate to judge: the baseline may fail the same cases.
            VK_DRIVER_FILES=$PWD/$driver/build/icd.json \
              tileproof run --out "results/$driver" || [ $? = 1 ]
          done
          tileproof-report html results/candidate
          tileproof-report gate results/baseline results/candidate || status=$?
          [ ! -f results/candidate/gate.md ] || cat results/candidate/gate.md >>"$GITHUB_STEP_SUMMARY"
          exit "${status:-0}"
      # With the pages, and results/candidate/gate.json for bots.
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: tileproof, path: results}
