# A LAVA job for one board. Copy it, fill in the places marked EDIT, and give it to shard-jobs.
job_name: tileproof 1/1
device_type: ssh # EDIT
priority: medium
visibility: public
timeouts:
  job: {minutes: 70}
  action: {minutes: 5}
  connection: {minutes: 2}

actions:
  # EDIT: these two suit a board that is already up. Otherwise take them from any job that boots
  # your board to a shell, with the driver to be tested.
  - deploy:
      to: ssh
      os: debian
  - boot:
      method: ssh
      connection: ssh
      prompts: ['[$#] $']

  - test:
      timeout: {minutes: 60}
      definitions:
        - name: tileproof
          from: git
          repository: https://git.example.com/tileproof.git # EDIT
          history: false
          path: tools/lava/tileproof.yaml
          parameters:
            TARBALL: https://files.example.com/tileproof.tar.gz # EDIT
            KEEP_IN: https://files.example.com/results # EDIT
            SHARD: 1/1
            OPTIONS: ""
            VARIABLES: ""
