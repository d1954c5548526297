labcheck:
  image: rust:1-bookworm
  timeout: 30 minutes
  cache:
    key: labcheck-{pin}
    paths: [target/labcheck]
    when: always
{tools}  script:
    - |
      test -x target/labcheck/bin/labcheck || {install} --root target/labcheck
    - target/labcheck/bin/labcheck check --junit target/labcheck.xml
  artifacts:
    when: always
    reports:
      junit: target/labcheck.xml
