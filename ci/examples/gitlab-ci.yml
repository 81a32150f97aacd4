# A driver gate for GitLab. Copy the jobs to .gitlab-ci.yml in the driver's repository.
# NOT RUN on GitLab. tests/farms runs the commands of the last two jobs.
#
# The machines need one model of GPU, and tileproof and tileproof-report on their PATH
# (docs/installing.md).
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# Whatever the project's settings say, no job finds an earlier pipeline's results in its folder.
variables:
  GIT_STRATEGY: fetch
  GIT_CLEAN_FLAGS: -ffdx

drivers:
  script: # EDIT: each build must leave the driver and its icd.json in build/
    - git fetch origin "$CI_MERGE_REQUEST_DIFF_BASE_SHA"
    - git worktree add --force --detach baseline FETCH_HEAD
    - git worktree add --force --detach candidate HEAD
    - make -C baseline
    - make -C candidate
  artifacts:
    paths: [baseline/build, candidate/build]

suite:
  needs: [drivers]
  tags: [gpu] # EDIT
  parallel: 4
  script:
    - |
      for driver in baseline candidate; do
        # Exit code 1 is for the gate to judge: the baseline may fail the same cases.
        VK_DRIVER_FILES=$PWD/$driver/build/icd.json tileproof run \
          --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL" --out "results/$driver/$CI_NODE_INDEX" || [ $? = 1 ]
      done
  artifacts:
    when: always
    paths: [results]

gate:
  needs: [suite]
  script:
    - tileproof-report html results/candidate
    - tileproof-report gate results/baseline results/candidate
  artifacts:
    when: always
    paths: [results] # With the pages, and results/candidate/gate.json for bots.
    reports:
      junit: results/candidate/junit.xml
