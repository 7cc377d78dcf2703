CREATE TABLE candidates (
    id bigint NOT NULL,
    area bigint NOT NULL,
    x double precision NOT NULL,
    y double precision NOT NULL,
    z double precision NOT NULL,
    interest_bits bigint NOT NULL,
    listed_at timestamptz NOT NULL,
    birth_date date NOT NULL,
    gender smallint NOT NULL,
    interested_in smallint NOT NULL,
    age_min smallint NOT NULL,
    age_max smallint NOT NULL,
    max_distance_km smallint NOT NULL,
    PRIMARY KEY (area, gender, id, birth_date, age_min, age_max)
        INCLUDE (interested_in, max_distance_km, x, y, z, interest_bits)
) WITH (autovacuum_vacuum_scale_factor = 0.01, autovacuum_vacuum_insert_scale_factor = 0.01);

CREATE INDEX candidates_arrivals ON candidates (area, listed_at);
