// swift-tools-version: 6.1

import PackageDescription

let package: Package = Package(
    name: "Shelf",
    platforms: [.macOS(.v14), .iOS(.v17)],
    dependencies: [.package(name: "schemagen", path: "../..")],
    targets: [
        .executableTarget(
            name: "Shelf",
            dependencies: [
                .product(name: "RuntimeSupport", package: "schemagen"),
                .product(name: "SwiftUISupport", package: "schemagen"),
            ],
            plugins: [.plugin(name: "SchemagenPlugin", package: "schemagen")])
    ]
)
