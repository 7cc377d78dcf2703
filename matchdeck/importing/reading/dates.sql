-- name: readings
-- For each cell: its day, if the day comes first and if the month does, and the microseconds from
-- that day's start in UTC. What cannot be read is null. The formats are spelled out, since
-- DuckDB's own cast would guess at a two-digit year, and at a zone such as CST.
WITH split AS (
    SELECT unnest(regexp_extract(
        upper(regexp_replace(cell, '[\s\pZ]+', ' ', 'g')),
        '^(?:(?:MON|TUE|WED|THU|FRI|SAT|SUN)\w*,? )?(.+?)'
        || '(?:(?:T|,? (?:AT )?)(\d\d?:\d\d)(?::(\d\d)(?:[.,](\d+))?)? ?([AP]M)? ?(.*))?$',
        ['day', 'clock', 'seconds', 'fraction', 'half', 'zone']))
    FROM cells
), tidied AS (
    SELECT *,
        CASE WHEN regexp_full_match(day, '\d{8}') THEN concat_ws(' ', day[:4], day[5:6], day[7:])
            WHEN regexp_matches(day, '\b\d{4}\b') THEN regexp_replace(
                replace(day, 'SEPT ', 'SEP '), '(?:(\d)(?:ST|ND|RD|TH))?[-/., ]+', '\1 ', 'g')
        END AS words,
        CASE WHEN regexp_full_match(day, '\d{10}(\.\d+)?') THEN day::decimal(25, 9) * 1000000
            WHEN regexp_full_match(day, '\d{13}(\.\d+)?') THEN day::decimal(25, 9) * 1000
        END::bigint AS unix_time,
        regexp_extract(
            zone || '.', '^(?:Z|UTC|GMT)?(?:([-+])([01]?\d):?([0-5]\d)?(?: \(.*\)| UTC)?)?(\.)$',
            ['sign', 'hours', 'minutes', 'is_read']) AS shift
    FROM split
), read AS (
    SELECT words,
        CASE WHEN unix_time IS NOT NULL THEN make_timestamp(unix_time) ELSE try_strptime(
            words, ['%Y %m %d', '%d %b %Y', '%d %B %Y', '%b %d %Y', '%B %d %Y', '%Y %b %d'])
        END AS plain_day,
        CASE WHEN clock = '' THEN coalesce(unix_time % 86400000000, 0)
            WHEN shift.is_read <> '' THEN
                epoch_us(try_strptime(
                    clock || ':' || lpad(seconds, 2, '0') || half, ['%H:%M:%S', '%I:%M:%S%p'])::time)
                + rpad(fraction, 6, '0')::bigint
                - (shift.sign || '60000000')::bigint
                    * (60 * ('0' || shift.hours)::int + ('0' || shift.minutes)::int)
        END AS microseconds
    FROM tidied
)
SELECT coalesce(plain_day, try_strptime(words, '%d %m %Y'))::date AS day_first,
    coalesce(plain_day, try_strptime(words, '%m %d %Y'))::date AS month_first, microseconds
FROM read;
