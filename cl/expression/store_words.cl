// Fills the table that holds the words for which an expression's kernel has no room among its arguments.
kernel void store_words(long16 words, long index, global long16* table) { table[index] = words; }
