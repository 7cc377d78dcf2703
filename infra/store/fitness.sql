-- name: facts
SELECT current_setting('server_encoding'), current_setting('default_transaction_isolation'),
    has_function_privilege('pg_control_system()', 'execute');
