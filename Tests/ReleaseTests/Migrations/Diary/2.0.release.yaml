# What a release shipped with, written by 'schemagen release'. Do not edit it.
follows: []
migrations:
  no-mood: "91cfee08f17c"
schema: |
  {"formatVersion":1,"schema":"Diary",
  "entities":[
   {"name":"Draft","inherits":"Entry"},
   {"name":"Entry","attributes":[{"name":"text","type":"String"}],"relationships":[{"name":"photos","destination":"Photo","cardinality":"many","inverse":"entry","deleteRule":"cascade"}]},
   {"name":"Photo","relationships":[{"name":"entry","destination":"Entry","cardinality":"optional","inverse":"photos","deleteRule":"nullify"}]}]}
