CREATE TABLE shared_by_machines (
    name text PRIMARY KEY,
    mark text NOT NULL  -- tells the one in use from any other, and gives nothing of it away
);
