# Written by 'schemagen migration retire'. A store that lacks one of these is refused as too old.
retired:
  - no-mood
schema: |  # As the last of them left it. Do not edit it.
  {"formatVersion":1,"schema":"Diary",
  "entities":[
   {"name":"Draft","inherits":"Entry"},
   {"name":"Entry","attributes":[{"name":"text","type":"String"}],"relationships":[{"name":"photos","destination":"Photo","cardinality":"many","inverse":"entry","deleteRule":"cascade"}]},
   {"name":"Photo","relationships":[{"name":"entry","destination":"Entry","cardinality":"optional","inverse":"photos","deleteRule":"nullify"}]}]}
