//! What two programs can have in common. Each such thing is a feature, known by a hash.
//!
//! The features of code are made from its *shape*: its tokens, with each string blanked and each
//! of the student's own names replaced by a number in order of appearance. So `sum = sum + x` and
//! `t = t + n` have one shape, and `t = n + m` has another. No feature reaches from one function
//! into the next, so their order does not matter.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::slice;

use super::Program;
use super::statements::{Sort, Statement, Token, cut};
use crate::judge::source::syntax::{Node, Syntax};
use crate::language::Language;
use crate::result::WrongAnswer;
use crate::text;

/// How many tokens in a row make a [`Kind::Fragment`].
const FRAGMENT_TOKENS: usize = 3;
/// Further names in one statement all get the same number, which keeps a huge statement cheap.
const MAX_NUMBERED_NAMES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Kind {
    /// The shape of a whole statement.
    Statement,
    /// The shape of a few tokens within a statement.
    Fragment,
    /// The shapes of a statement and of the last one before it that used the same variable.
    Flow,
    /// The shapes of two statements in a row.
    Order,
    /// A string.
    Text,
    Name,
    Comment,
    WrongAnswer,
    /// A word that the program printed.
    Word,
}

impl Kind {
    /// What a feature that only two programs have is worth. A string is one token, but says as
    /// much as a few statements. Flow and order repeat part of what statements say.
    pub fn worth(self) -> f32 {
        match self {
            Kind::Text => 3.0,
            Kind::WrongAnswer => 2.0,
            Kind::Statement | Kind::Fragment | Kind::Name | Kind::Comment | Kind::Word => 1.0,
            Kind::Flow | Kind::Order => 0.5,
        }
    }

    /// Whether it counts against a pair that only one of the two has it. The other kinds are what
    /// a disguise changes first, so they count only where they are shared.
    pub fn tells_apart(self) -> bool {
        matches!(self, Kind::Statement | Kind::Fragment | Kind::Flow | Kind::Text)
    }

    pub fn is_behaviour(self) -> bool {
        matches!(self, Kind::WrongAnswer | Kind::Word)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Feature {
    /// In two halves, so that a feature takes 12 bytes and not 16. A large class has millions.
    hash: [u32; 2],
    pub kind: Kind,
}

impl Feature {
    /// Hashes are never stored, so they may differ between builds.
    fn new(kind: Kind, content: impl Hash) -> Feature {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let hash = hasher.finish();
        Feature { hash: [(hash >> 32) as u32, hash as u32], kind }
    }

    pub fn of_word(word: &str) -> Feature {
        Feature::new(Kind::Word, word)
    }

    pub fn of_wrong_answer(wrong: &WrongAnswer) -> Feature {
        Feature::new(Kind::WrongAnswer, &wrong.key)
    }
}

impl Program {
    /// Whether it has any of these words, which spaces separate, outside its comments and strings.
    pub fn has_in_its_code(&self, words: &str) -> bool {
        let has_one = |(_, text): &(String, String)| {
            let syntax = Syntax::parse(self.language, text.clone()).ok().flatten();
            let is_one =
                |node: Node| words.split(' ').any(|it| node.text().trim_matches(['<', '>']) == it);
            syntax
                .is_some_and(|it| it.nodes().filter(|it| it.kind() != "string_content").any(is_one))
        };
        self.files.iter().any(has_one)
    }

    /// Each once.
    pub fn features(&self) -> Vec<Feature> {
        let mut all = Vec::from_iter(self.behaviour.words.iter().map(|it| Feature::of_word(it)));
        all.extend(self.behaviour.wrong_answers.iter().map(Feature::of_wrong_answer));
        of_source(self.language, &self.files, &mut |feature, _, _| all.push(feature));
        all.sort_unstable();
        all.dedup();
        all.shrink_to_fit();
        all
    }
}

/// Is given each feature, with the place of its file among the files, and its tokens.
type Found<'a> = &'a mut dyn FnMut(Feature, usize, &[Token]);

/// A file that is not source, or is too large or too deep to parse, has no features.
pub fn of_source(language: Language, files: &[(String, String)], found: Found) {
    let parse = |(file, (path, text)): (usize, &(String, String))| {
        Language::is_source(path).then_some(())?;
        Some((file, Syntax::parse(language, text.clone()).ok()??))
    };
    let trees = Vec::from_iter(files.iter().enumerate().filter_map(parse));
    let kinds = language.profile().node_kinds();
    let cuts = Vec::from_iter(trees.iter().map(|(file, tree)| (*file, cut(tree, &kinds))));
    let statements = cuts.iter().flat_map(|(_, cut)| &cut.statements);
    let declared = statements.flat_map(|it| &it.tokens).filter(|token| token.declares);
    let mut finder = Finder {
        language,
        names: declared.clone().map(|token| token.text).collect(),
        functions: declared.filter(|it| it.sort != Sort::Variable).map(|it| it.text).collect(),
        file: 0,
        found,
    };
    for (file, cut) in &cuts {
        finder.file = *file;
        finder.add_statements(&cut.statements);
        for comment in &cut.comments {
            let words = Vec::from_iter(text::words(comment.text));
            if !words.is_empty() {
                finder.add(Kind::Comment, words, slice::from_ref(comment));
            }
        }
    }
}

struct Finder<'a, 'b> {
    language: Language,
    /// All that the program declares, and the functions among them.
    names: HashSet<&'a str>,
    functions: HashSet<&'a str>,
    file: usize,
    found: Found<'b>,
}

/// Where a name was last used.
struct Use {
    statement: usize,
    shape: u64,
    token: usize,
}

impl Finder<'_, '_> {
    fn add(&mut self, kind: Kind, content: impl Hash, tokens: &[Token]) {
        (self.found)(Feature::new(kind, (self.language, content)), self.file, tokens);
    }

    /// Whether the student could have called it anything. A variable `max` does not make
    /// `Math.max` theirs.
    fn is_own_name(&self, token: &Token) -> bool {
        match token.sort {
            Sort::Variable => true,
            Sort::Callee => self.names.contains(token.text),
            Sort::Method => self.functions.contains(token.text),
            Sort::Fixed | Sort::Text => false,
        }
    }

    fn shape(&self, tokens: &[Token]) -> u64 {
        let (mut hasher, mut names) = (DefaultHasher::new(), Vec::new());
        for token in tokens {
            if token.sort == Sort::Text {
                "\"\"".hash(&mut hasher);
            } else if self.is_own_name(token) {
                let number = names.iter().position(|it| *it == token.name()).unwrap_or(names.len());
                if number == names.len() && number < MAX_NUMBERED_NAMES {
                    names.push(token.name());
                }
                (token.sort == Sort::Variable, number).hash(&mut hasher);
            } else {
                token.text.hash(&mut hasher);
            }
        }
        hasher.finish()
    }

    fn add_statements(&mut self, statements: &[Statement]) {
        // Both are kept apart for each function.
        let (mut last_shapes, mut last_uses) = (HashMap::new(), HashMap::new());
        for (at, Statement { tokens, function }) in statements.iter().enumerate() {
            let shape = self.shape(tokens);
            self.add(Kind::Statement, shape, tokens);
            for fragment in tokens.windows(FRAGMENT_TOKENS).filter(|it| it.len() < tokens.len()) {
                self.add(Kind::Fragment, self.shape(fragment), fragment);
            }
            if let Some(before) = last_shapes.insert(function, shape) {
                self.add(Kind::Order, (before, shape), tokens);
            }
            for (place, token) in tokens.iter().enumerate() {
                let alone = slice::from_ref(token);
                if token.sort == Sort::Text {
                    self.add(Kind::Text, without_names(token.text), alone);
                } else if self.is_own_name(token) {
                    if self.names.contains(token.text) {
                        self.add(Kind::Name, token.text, alone);
                    }
                    let this = Use { statement: at, shape, token: place };
                    let last = last_uses.insert((function, token.name()), this);
                    // Outside any function, types and functions are declared in whatever order.
                    let is_ordered = function.is_some() || token.sort == Sort::Variable;
                    if let Some(last) = last.filter(|last| is_ordered && last.statement != at) {
                        self.add(Kind::Flow, (last.shape, last.token, shape, place), alone);
                    }
                }
            }
        }
    }
}

/// Renaming changes a string such as Rust's `"{total:.2}"` too.
fn without_names(text: &str) -> Vec<&str> {
    let mut pieces = text.split('{');
    let is_name = |c: char| c.is_alphanumeric() || c == '_';
    pieces.next().into_iter().chain(pieces.map(|it| it.trim_start_matches(is_name))).collect()
}
