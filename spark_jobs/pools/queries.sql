-- name: clear_tiles
DELETE FROM tiles;

-- name: copy_tiles
COPY tiles (tile, areas, viewers, candidates, work) FROM STDIN;
