// The plugin generates this target's models, and SwiftPM wants one Swift file besides.
//
// The other files here are what the first release with store format 2 left with its users, so never change or regenerate
// them. planner.store is `sample --rows 3` of the schema, and `release first` wrote the record in Migrations.
