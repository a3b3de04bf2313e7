// The plugin generates this target's models, and SwiftPM wants one Swift file besides.
//
// The other files here are what version 1.0 left with its users, so never change or regenerate them. An app saved
// archive.store. short-rows.store is `sample --rows 150` of Tests/RuntimeTests/Schemas/Meter.schema.yaml without its
// volume, and then `migrate` to that schema.
