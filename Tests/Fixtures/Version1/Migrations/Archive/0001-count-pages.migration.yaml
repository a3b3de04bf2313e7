after: null

changes:  # For the reader only.
  - destructive: Volume.isbn is removed, with its values
  - destructive: Volume.pages changes from String to Int, which discards its values unless a migration sets them

repair:  # SQL statements that run first, on the old tables.

set:  # Entity.property: an SQL expression over the old row.
  Volume.pages: CAST(pages AS INTEGER)

allow:  # The destructive changes that you accept.
  - attribute-removed:Volume.isbn

from: |  # The schema before. Do not edit it.
  {"formatVersion":1,"schema":"Archive","access":"package",
  "enums":[
   {"name":"Kind","cases":[{"name":"common"},{"name":"rare"}]}],
  "structs":[
   {"name":"Place","fields":[{"name":"city","type":"String"},{"name":"floor","type":"Int?"},{"name":"since","type":"Date"}]}],
  "entities":[
   {"name":"Film","inherits":"Item","attributes":[{"name":"link","type":"URL?"},{"name":"minutes","type":"Float"}]},
   {"name":"Item","abstract":true,"attributes":[{"name":"addedAt","type":"Date","generated":"now"},{"name":"kind","type":"Kind","default":"common"},{"name":"price","type":"Decimal","min":0},{"name":"title","type":"String"}],"relationships":[{"name":"featuredOn","destination":"Shelf","cardinality":"optional","inverse":"featured","deleteRule":"nullify"},{"name":"related","destination":"Item","cardinality":"many","inverse":"related","deleteRule":"nullify"},{"name":"shelf","destination":"Shelf","cardinality":"optional","inverse":"items","deleteRule":"nullify"}],"indexes":[["addedAt"]]},
   {"name":"Shelf","snapshot":true,"attributes":[{"name":"code","type":"UUID","generated":"random"},{"name":"counts","type":"[String: Int]"},{"name":"isSelected","type":"Bool","default":false,"transient":true},{"name":"place","type":"Place"}],"relationships":[{"name":"featured","destination":"Item","cardinality":"optional","inverse":"featuredOn","deleteRule":"nullify"},{"name":"items","destination":"Item","cardinality":"many","inverse":"shelf","deleteRule":"cascade","ordered":true}],"unique":[["code"]]},
   {"name":"Volume","inherits":"Item","attributes":[{"name":"cover","type":"Data?"},{"name":"isbn","type":"String?"},{"name":"pages","type":"String"}]}]}
to: |  # The schema after, with a bare name for what stays as it was. Do not edit it.
  {"formatVersion":1,"schema":"Archive","access":"package",
  "enums":[
   "Kind"],
  "structs":[
   "Place"],
  "entities":[
   "Film","Item","Shelf",
   {"name":"Volume","inherits":"Item","attributes":[{"name":"cover","type":"Data?"},{"name":"pages","type":"Int"}]}]}
