# Copy to .github/workflows/gridproof.yml, and set the repository variable GRIDPROOF_REPOSITORY to the OWNER/NAME of
# gridproof's sources, and GRIDPROOF_COMMIT to the commit to build.
name: gridproof
on: [push, pull_request]

permissions:
  contents: read
  security-events: write

jobs:
  verify:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y git make ca-certificates zstd jq
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.GRIDPROOF_REPOSITORY }}
          ref: ${{ vars.GRIDPROOF_COMMIT }}
          path: .gridproof/tool
      - run: .gridproof/tool/scripts/install-packages build && make -C .gridproof/tool
      - uses: actions/cache@v4
        with:
          path: .gridproof/cache
          key: gridproof-${{ github.sha }}
          restore-keys: gridproof-
      - name: Verify
        run: |
          baseline=$(test -f gridproof-baseline.json && echo --baseline=gridproof-baseline.json || true)
          .gridproof/tool/build/gridproof --cache=.gridproof/cache $baseline --format=sarif . > all.sarif
      # Code scanning would raise an alert for a waived result too.
      - name: List what is not waived
        if: ${{ !cancelled() && hashFiles('all.sarif') != '' }}
        run: |
          jq 'del(.runs[].results[] | select(.suppressions))' all.sarif > gridproof.sarif
          jq -r '.runs[].results[] | .locations[0].physicalLocation as $at |
            "\($at.artifactLocation.uri):\($at.region.startLine): \(.message.text)\n"' gridproof.sarif
      - if: ${{ !cancelled() && hashFiles('gridproof.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: gridproof.sarif
          category: gridproof
