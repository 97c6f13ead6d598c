//! Job names to facets, by the rule table in `assets/`.
