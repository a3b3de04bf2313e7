# What a release shipped with, written by 'schemagen release'. Do not edit it.
follows: []
migrations:
schema: |
  {"formatVersion":2,"schema":"Planner","access":"package",
  "entities":[
   {"name":"Checklist","attributes":[{"name":"editedAt","type":"Date","generated":"now","onUpdate":"now"},{"name":"title","type":"String"}],"relationships":[{"name":"reminder","destination":"Reminder","cardinality":"optional","inverse":"checklist","deleteRule":"nullify","deleteOrphans":true},{"name":"steps","destination":"Step","cardinality":"many","inverse":"checklist","deleteRule":"cascade","deleteOrphans":true,"ordered":true},{"name":"topics","destination":"Topic","cardinality":"many","inverse":"checklists","deleteRule":"nullify","deleteOrphans":true}]},
   {"name":"Member","attributes":[{"name":"handle","type":"String","ignoring":["case","accents"]}],"unique":[["handle"]]},
   {"name":"Reminder","attributes":[{"name":"dueAt","type":"Date"}],"relationships":[{"name":"checklist","destination":"Checklist","cardinality":"one","inverse":"reminder","deleteRule":"nullify"}]},
   {"name":"Step","attributes":[{"name":"changedAt","type":"Date?","onUpdate":"now"},{"name":"text","type":"String"}],"relationships":[{"name":"checklist","destination":"Checklist","cardinality":"one","inverse":"steps","deleteRule":"nullify"}]},
   {"name":"Topic","attributes":[{"name":"name","type":"String"}],"relationships":[{"name":"checklists","destination":"Checklist","cardinality":"many","inverse":"topics","deleteRule":"nullify"}],"unique":[["name"]]}]}
