-- The raw tables that the models read: 40 stations in 4 districts, and 10,000 rides. Safe to run again.
CREATE DATABASE IF NOT EXISTS bikes_raw;

CREATE TABLE IF NOT EXISTS bikes_raw.stations ENGINE = MergeTree ORDER BY id AS
SELECT
    toUInt32(number + 1) AS id,
    concat('Station ', toString(id)) AS name,
    ['harbour', 'old town', 'campus', 'hills'][number % 4 + 1] AS district,
    toUInt16(10 + number % 7 * 5) AS docks
FROM numbers(40);

CREATE TABLE IF NOT EXISTS bikes_raw.rides ENGINE = MergeTree ORDER BY id AS
SELECT
    number + 1 AS id,
    toUInt32(intHash32(number) % 40 + 1) AS station_id,
    toDateTime('2026-05-01 00:00:00', 'UTC') + number * 240 AS started_at,
    toUInt32(30 + number * 37 % 2400) AS seconds
FROM numbers(10000);
