"""Result -> sentence. Every number in one comes from the result on the screen."""
