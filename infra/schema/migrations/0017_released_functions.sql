-- Functions of release 0.1.0 whose work has moved elsewhere.
DROP FUNCTION IF EXISTS make_matches, record_swipes, swipe_again, undo_swipe CASCADE;
