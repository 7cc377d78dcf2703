-- 300 swipes by each person, in visits of 30. A like follows from looks, and from a taste that
-- is an angle. No pair comes twice, since each swipe steps further round the circle of people.
WITH numbered AS (SELECT id, row_number() OVER (ORDER BY id) - 1 AS place FROM {profiles}),
drawn AS (
    SELECT id % {people} AS own, id DIV {people} AS nth FROM range({people} * 300, {people} * 600)),
dated AS (
    SELECT own, date_sub(current_date(), 1 + int(pmod(hash(own, nth DIV 30), 60))) AS day,
        (own + 1 + (nth - 300) * ({people} DIV 301) + pmod(hash(own, nth), {people} DIV 301))
            % {people} AS other
    FROM drawn)
SELECT /*+ BROADCAST(a, b) */
    a.id AS swiper, b.id AS target, 1 AS revision, true AS imported, 0L AS batch, day,
    timestampadd(SECOND, pmod(hash(own, other), 86400), timestamp(day)) AS swiped_at,
    smallint(IF(rand(0) * (1 + exp(1 + sin(7 * other) + 1.5 * cos(own - other))) < 1, 2, 1))
        AS decision
FROM dated JOIN numbered a ON a.place = own JOIN numbered b ON b.place = other
