-- 100 miles is 161 km. The rows are checked in the next step, which holds up no write.
ALTER TABLE profiles
    DROP CONSTRAINT profiles_max_distance_km_check,
    ADD CONSTRAINT profiles_max_distance_km_check
        CHECK (max_distance_km BETWEEN 2 AND 161) NOT VALID;
