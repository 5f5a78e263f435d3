-- The raw table that the models read: 1,000 rides from 40 stations. Safe to run again.
CREATE SCHEMA IF NOT EXISTS main.bikes_raw;

CREATE TABLE IF NOT EXISTS main.bikes_raw.rides AS
SELECT id + 1 AS id, id % 40 + 1 AS station_id, 30 + id * 37 % 2400 AS seconds
FROM range(1000);
