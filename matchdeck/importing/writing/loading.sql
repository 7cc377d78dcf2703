-- name: begin
-- Each transaction touches a small share of its tables, whatever their statistics say by now.
SET LOCAL jit = off; SET LOCAL random_page_cost = 1.1; SET LOCAL work_mem = '32MB';

-- name: analyse
ANALYZE {tables};

-- name: is_demo
SELECT FROM demo;
