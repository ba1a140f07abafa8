"""Networks of qualitative time and space relations, and the engines that check and repair them."""
