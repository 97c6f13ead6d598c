//! References to issues, in comments and in the tree.
