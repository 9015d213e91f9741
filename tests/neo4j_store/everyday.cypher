MATCH (n) RETURN count(n) AS nodes
MATCH ()-[l]->() RETURN type(l) AS type, count(*) AS n ORDER BY type
MATCH (n) UNWIND labels(n) AS label RETURN label, count(*) AS n ORDER BY label
MATCH (r:Requirement) RETURN r ORDER BY r.id LIMIT 5
MATCH (r:Requirement {id: 'PAY-3'}) RETURN r.title, r.priority, r.missing
MATCH (r:Requirement) RETURN r.id ORDER BY r.row DESC SKIP 3 LIMIT 4
MATCH (r:Requirement) WHERE r.text CONTAINS 'card' RETURN r.id ORDER BY r.id
MATCH (r:Requirement) WHERE toLower(r.title) STARTS WITH 'b' OR r.id ENDS WITH '-10' RETURN r.id ORDER BY r.id
MATCH (r:Requirement) WHERE r.text =~ '(?i).*\\d+ minutes.*' RETURN r.id ORDER BY r.id
MATCH (r:Requirement) WHERE r.id IN ['PAY-1', 'ACC-2', 'NONE'] RETURN r.id ORDER BY r.id
MATCH (r:Requirement) WHERE r.rationale IS NULL AND r.priority <> 'Must' RETURN count(*) AS n
MATCH (r:Requirement) RETURN DISTINCT r.priority AS priority ORDER BY priority
MATCH (r:Requirement) RETURN split(r.id, '-')[0] AS area, count(*) AS n, min(r.row) AS first, max(r.row) AS last ORDER BY area
MATCH (r:Requirement) RETURN round(avg(size(r.text)), 2) AS mean, sum(r.row) AS total
MATCH (r:Requirement) RETURN r.id, CASE r.priority WHEN 'Must' THEN 1 WHEN 'Should' THEN 2 ELSE 3 END AS rank ORDER BY rank DESC, r.id LIMIT 12
MATCH (r:Requirement) OPTIONAL MATCH (r)-[:IMPLEMENTED_BY]->(c) RETURN r.id, c.name ORDER BY r.id, c.name
MATCH (r:Requirement) OPTIONAL MATCH (r)-[:VERIFIED_BY]->(t) RETURN r.id, count(t) AS tests ORDER BY tests DESC, r.id LIMIT 5
MATCH (r:Requirement)-[:PROPOSED_IMPLEMENTED_BY]->(c) WITH c, r ORDER BY r.id RETURN c.id AS code, collect(r.id) AS ids ORDER BY code
MATCH (r:Requirement)-[l]->(c:CodeUnit) WITH c, count(l) AS n WHERE n > 2 RETURN c.id, n ORDER BY n DESC, c.id
MATCH (r)-[l:IMPLEMENTED_BY]->(c) RETURN r.id, l, c.path ORDER BY l.id
MATCH (r)-[l]->(c) WHERE l.score >= 0.5 RETURN r.id, c.id, l.score ORDER BY l.score DESC, l.id
MATCH (r)-[l {status: 'approved'}]->(c) RETURN r.id, type(l) AS type, l.decidedBy ORDER BY l.id
MATCH (l:RejectedLink) MATCH (r {uri: l.linkSource}) RETURN r.id, l.relationName, l.decidedBy
MATCH (r:Requirement) WHERE NOT (r)--(:CodeUnit) RETURN r.id ORDER BY r.id
MATCH (r:Requirement) WHERE EXISTS { MATCH (r)-[:REQUIRES]->(p) WHERE p.priority = 'Must' } RETURN r.id ORDER BY r.id
MATCH (r:Requirement) RETURN r.id, COUNT { (r)<-[:REQUIRES]-() } AS n ORDER BY n DESC, r.id LIMIT 5
MATCH (r:Requirement {id: 'PAY-2'}) RETURN size([(r)--(n) | n.id]) AS degree
MATCH (r:Requirement {id: 'PAY-2'})-[l]-(n) RETURN type(l) AS type, startNode(l).id AS source, endNode(l).id AS target ORDER BY type, source, target
MATCH (a:Requirement)-[:REQUIRES|REFINES*1..3]->(b) RETURN DISTINCT a.id, b.id ORDER BY a.id, b.id
MATCH p = (a:Requirement)-[:REQUIRES*2..]->(b) RETURN a.id, b.id, length(p) AS steps ORDER BY steps DESC, a.id, b.id
MATCH p = (a:Requirement {id: 'PAY-3'})-[:REQUIRES]->(b) RETURN p, [n IN nodes(p) | n.id] AS ids, [l IN relationships(p) | type(l)] AS types
MATCH (a:Requirement {id: 'AUTH-5'}), (b:Requirement {id: 'AUTH-4'}), p = shortestPath((a)-[:REQUIRES|REFINES*..6]-(b)) RETURN length(p) AS steps
MATCH (a:Requirement)-[:PROPOSED_IMPLEMENTED_BY]->(c)<-[:PROPOSED_IMPLEMENTED_BY]-(b) WHERE a.id < b.id RETURN a.id, b.id, c.id ORDER BY a.id, b.id, c.id
MATCH (r:Requirement)-[:IMPLEMENTED_BY]->(:CodeClass)-[:DEFINED_IN]->(f) RETURN f.language AS language, count(DISTINCT r) AS n ORDER BY language
MATCH (c:CodeClass)-[:EXTENDS*0..]->(base) WHERE c <> base RETURN c.id, base.id ORDER BY c.id, base.id
MATCH (c:CodeClass) RETURN c.id, c.endLine - c.line + 1 AS lines, (c.endLine - c.line) / 2 AS half ORDER BY lines DESC, c.id LIMIT 5
MATCH (c:CodeUnit) WHERE c.test AND NOT c:CodeFile RETURN c {.name, .line, big: c.endLine > 30} AS test ORDER BY c.name
MATCH (n:TestCase|Retired|Source) RETURN n.id, coalesce(n.was, n.kind) AS what ORDER BY n.id
MATCH (r:Requirement {id: 'PAY-1'}) RETURN r.id AS id UNION MATCH (f:CodeFile {name: 'Retry.java'}) RETURN f.id AS id
UNWIND ['PAY-1', 'PAY-2'] AS key MATCH (r:Requirement {id: key}) RETURN key, toUpper(left(r.title, 3)) + replace(key, '-', '') AS tag ORDER BY key
MATCH (r:Requirement) WHERE r.id STARTS WITH 'AUTH' CALL { WITH r MATCH (r)-[l]->() RETURN count(l) AS n } RETURN r.id, n ORDER BY r.id
MATCH (r:Requirement)-[l]->(:Requirement) WITH r, collect(l.status) AS states WHERE all(s IN states WHERE s = 'declared') RETURN r.id, size(states) AS n ORDER BY r.id
MATCH (r:Requirement) WITH collect(r.row) AS rows RETURN reduce(sum = 0, x IN rows | sum + x) AS total, any(x IN rows WHERE x > 60) AS long, range(1, 3) AS three
MATCH (r:Requirement {id: 'PAY-1'}) UNWIND keys(r) AS key RETURN key, r[key] AS value ORDER BY key
MATCH (r:Requirement) WITH count(r) AS n MATCH (t:Requirement)-[:IMPLEMENTED_BY]->() WITH n, count(DISTINCT t) AS traced RETURN round(100.0 * traced / n) AS percent
MATCH (d:Decision) RETURN d.verdict, datetime(d.at).year > 2000 AS dated, toInteger(d.part) AS number ORDER BY d.id
MATCH (r:Risk) RETURN count(r) AS n, max(r.text) AS none, collect(r.id) AS ids
MATCH (:OntologyRelation {name: 'dependsOn'})<-[:SUB_PROPERTY_OF*0..]-(kind) RETURN kind.name ORDER BY kind.name
MATCH (d)<-[:DOMAIN]-(:OntologyRelation {name: 'verifiedBy'})-[:RANGE]->(r) RETURN d.name, r.name, r.definition ORDER BY r.name
