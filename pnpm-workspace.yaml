packages:
  - packages/*
  - examples/*
  - test
  - tools
  - tools/bench

# Every native module we use ships prebuilt inside its package.
ignoreScripts: true

minimumReleaseAgeExclude:
  - zod@4.7.4
