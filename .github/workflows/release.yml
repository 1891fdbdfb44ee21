name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        # Not glibc: even when static, it loads the system's own libraries to look up a host's name.
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-15, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: sudo apt-get update && sudo apt-get install --yes musl-tools
        if: runner.os == 'Linux'
      - run: scripts/release-archive target/archives "$TARGET"
        env:
          CC: ${{ runner.os == 'Linux' && 'musl-gcc' || 'cc' }}
      - name: Check that the archive has the tag's version, and prunes
        run: |
          tar -xzf "target/archives/fjcd-${GITHUB_REF_NAME#v}-$TARGET.tar.gz" -C "$RUNNER_TEMP" --strip-components 1
          "$RUNNER_TEMP/bin/fjcd" compact examples/session.jsonl | grep 'Would prune'
      - uses: actions/upload-artifact@v6
        with:
          name: ${{ matrix.target }}
          path: target/archives

  publish:
    needs: archive
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          path: archives
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" archives/* --repo "$GITHUB_REPOSITORY" --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
