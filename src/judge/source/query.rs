//! An author's own tree-sitter queries.

use tree_sitter::{Query, QueryCursor, QueryErrorKind, StreamingIterator};

use super::rules::QueryRule;
use super::syntax::Syntax;
use crate::language::Language;
use crate::text::clip;

impl QueryRule {
    /// `None` when the rule is not for this language. The error is for the author.
    pub(super) fn compile(&self, language: Language) -> Result<Option<Query>, String> {
        let applies = self.language.is_none_or(|only| only == language);
        let Some(grammar) = language.profile().grammar().filter(|_| applies) else {
            return Ok(None);
        };
        let wrong = |why: String| format!("the query `{}` {why}", clip(self.query.trim(), 50));
        let query = Query::new(&grammar, &self.query).map_err(|error| {
            let why = match error.kind {
                QueryErrorKind::NodeType => format!("there is no node {}", error.message),
                QueryErrorKind::Field => format!("there is no field {}", error.message),
                QueryErrorKind::Structure => "no tree has that shape".into(),
                QueryErrorKind::Syntax => "bad syntax".into(),
                _ => error.message,
            };
            let (line, column) = (error.row + 1, error.column + 1);
            wrong(format!("does not compile for {language}: {why} (at {line}:{column})"))
        })?;
        if query.capture_names().iter().all(|name| name.starts_with('_')) {
            return Err(wrong("captures nothing; mark the place to show with `@here`".into()));
        }
        // tree-sitter would ignore it, and the rule would match too much.
        let mut unknown = (0..query.pattern_count()).flat_map(|it| query.general_predicates(it));
        match unknown.next() {
            Some(it) => Err(wrong(format!("uses the unknown predicate `#{}`", it.operator))),
            None => Ok(Some(query)),
        }
    }
}

/// Where each match is.
pub fn places(query: &Query, syntax: &Syntax) -> Vec<usize> {
    let mut cursor = QueryCursor::new();
    let mut matches = cursor.matches(query, syntax.tree.root_node(), syntax.text.as_bytes());
    let mut places = Vec::new();
    while let Some(found) = matches.next() {
        let hidden = |index: u32| query.capture_names()[index as usize].starts_with('_');
        let shown = found.captures().iter().min_by_key(|capture| hidden(capture.index));
        places.push(shown.map_or(0, |capture| capture.node.start_byte()));
    }
    places
}
