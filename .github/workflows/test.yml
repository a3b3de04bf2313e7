name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    name: Everything in .ci/run, on Linux
    runs-on: ubuntu-latest
    container: swift:6.3
    timeout-minutes: 60
    steps:
      - run: apt-get update -q && apt-get install -qy bzip2 curl
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
          micromamba-binary-path: /usr/local/bin/micromamba
      - run: bash .ci/run

  macos:
    name: Tests and the examples, on macOS
    runs-on: macos-26
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: brew install libyaml libpq postgresql@18 pgbouncer
      - run: Scripts/test.sh
      - run: Scripts/example.sh
        if: ${{ !cancelled() }}
      - run: Scripts/swiftpm.sh build --package-path Examples/Shelf
        if: ${{ !cancelled() }}

  devices:
    name: Build for ${{ matrix.platform }}
    runs-on: macos-26
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        platform: [iOS, tvOS, watchOS, visionOS, "macOS,variant=Mac Catalyst"]
    env:
      DESTINATION: generic/platform=${{ matrix.platform }}
    steps:
      - uses: actions/checkout@v4
      - run: brew install libyaml
      # With -sdk in place of -destination, Xcode would build the plugin's tool for the device too.
      - name: The runtime
        run: xcodebuild build -scheme RuntimeSupport -destination "$DESTINATION" -skipPackagePluginValidation
      - name: SwiftUI support
        run: |
          for scheme in SwiftUISupport CoreDataImport; do
            xcodebuild build -scheme "$scheme" -destination "$DESTINATION" -skipPackagePluginValidation
          done
      - name: Models that the plugin generates
        if: matrix.platform == 'iOS'
        run: |
          mkdir -p "$RUNNER_TEMP/Models/Sources/Models"
          cp Tests/LabModels/Lab.schema.yaml Tests/LabModels/Colour.swift "$RUNNER_TEMP/Models/Sources/Models"
          cd "$RUNNER_TEMP/Models"
          cat > Package.swift <<SWIFT
          // swift-tools-version: 6.1
          import PackageDescription

          let package = Package(
              name: "Models",
              platforms: [.macOS(.v14), .iOS(.v17)],
              products: [.library(name: "Models", targets: ["Models"])],
              dependencies: [.package(name: "schemagen", path: "$GITHUB_WORKSPACE")],
              targets: [
                  .target(
                      name: "Models",
                      dependencies: [.product(name: "RuntimeSupport", package: "schemagen")],
                      plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")])
              ]
          )
          SWIFT
          xcodebuild build -scheme Models -destination "$DESTINATION" -skipPackagePluginValidation
