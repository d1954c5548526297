name: labcheck

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/cache/restore@v4
        id: cache
        with:
          path: target/labcheck
          key: labcheck-{pin}-ubuntu-24.04
      - name: Install labcheck {version}
        if: steps.cache.outputs.cache-hit != 'true'
        run: |
          {install} --root target/labcheck
      # Saved now, since a job with a failed check would not save it at its end.
      - uses: actions/cache/save@v4
        if: steps.cache.outputs.cache-hit != 'true'
        with:
          path: target/labcheck
          key: labcheck-{pin}-ubuntu-24.04
{tools}      - name: Check
        id: labcheck
        run: target/labcheck/bin/labcheck check --github --junit target/labcheck.xml
