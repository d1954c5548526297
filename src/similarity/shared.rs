//! What one pair of programs has in common, for a person to look at.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::features::{self, Feature, Kind};
use super::{Corpus, Program};
use crate::result::{FORMAT, WrongAnswer};
use crate::text;

/// Of one program. Both are far above what a first-year student writes.
const MAX_LINES: usize = 3000;
const MAX_LINE_BYTES: usize = 1000;
/// Of wrong answers, and of words.
const MAX_LISTED: usize = 12;
/// A commoner word adds a little to a score, but is not called unusual.
const MIN_UNUSUAL_WEIGHT: f32 = 0.6;

#[derive(Clone, Serialize, Deserialize)]
pub struct Shared {
    format: u32,
    pub sides: [Vec<ShownFile>; 2],
    /// The two programs' files have the very same text.
    pub is_identical: bool,
    /// Each has nearly all of the lab's reference.
    pub are_like_reference: bool,
    /// Both are the rarest first, each with how many programs have it.
    pub wrong_answers: Vec<(WrongAnswer, usize)>,
    pub words: Vec<(String, usize)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ShownFile {
    pub path: String,
    pub lines: Vec<ShownLine>,
    pub lines_left_out: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ShownLine {
    /// Its text, in pieces that are by turns plain and highlighted.
    pub pieces: Vec<String>,
    /// The other program's line that has most of what is highlighted: its file's place, and its number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partner: Option<(usize, usize)>,
}

type Weights = HashMap<Feature, (f32, usize)>;
/// A file's place, and a line's number in it.
type Line = (usize, usize);

impl Shared {
    /// Each program comes with its place in the corpus.
    pub fn of(corpus: &Corpus, [(a, first), (b, second)]: [(usize, &Program); 2]) -> Shared {
        let weights = corpus.shared(a, b);
        let [left, right] = [first, second].map(|program| Places::of(program, &weights));
        let holders = |feature| Some(weights.get(&feature)?.1);
        let wrong_answers = first.behaviour.wrong_answers.iter();
        let words = first.behaviour.words.iter();
        Shared {
            format: FORMAT,
            sides: [left.shown(first, &right, &weights), right.shown(second, &left, &weights)],
            is_identical: first
                .files
                .iter()
                .map(|it| &it.1)
                .eq(second.files.iter().map(|it| &it.1)),
            are_like_reference: [a, b].iter().all(|it| corpus.near_reference.contains(it)),
            wrong_answers: rarest(wrong_answers, |it| holders(Feature::of_wrong_answer(it))),
            words: rarest(words, |it| {
                let (weight, holders) = weights.get(&Feature::of_word(it))?;
                (*weight >= MIN_UNUSUAL_WEIGHT).then_some(*holders)
            }),
        }
    }

    /// All that the students wrote, or their programs printed.
    pub fn texts(&mut self) -> impl Iterator<Item = &mut String> {
        let files = self.sides.iter_mut().flatten().flat_map(|file| {
            file.lines.iter_mut().flat_map(|line| &mut line.pieces).chain([&mut file.path])
        });
        let answers = self.wrong_answers.iter_mut().map(|(wrong, _)| &mut wrong.answer);
        files.chain(answers).chain(self.words.iter_mut().map(|(word, _)| word))
    }

    /// What the two share besides source, in a few words.
    pub fn signs(&self) -> Vec<String> {
        let signs = [
            (self.is_identical, "identical files"),
            (self.are_like_reference, "both like the lab's reference"),
            (!self.wrong_answers.is_empty(), "the same wrong answers"),
            (!self.words.is_empty(), "the same unusual words"),
        ];
        signs.into_iter().filter(|it| it.0).map(|it| it.1.into()).collect()
    }
}

fn rarest<'a, T: Clone + 'a>(
    items: impl Iterator<Item = &'a T>,
    holders: impl Fn(&T) -> Option<usize>,
) -> Vec<(T, usize)> {
    let mut shared = Vec::from_iter(items.filter_map(|it| holders(it).map(|n| (it.clone(), n))));
    shared.sort_by_key(|(_, holders)| *holders);
    shared.truncate(MAX_LISTED);
    shared
}

/// Where one program has the shared features.
struct Places {
    /// For each file, whether each of its bytes is in one.
    is_shared: Vec<Vec<bool>>,
    by_line: BTreeMap<Line, Vec<Feature>>,
    /// The first few lines that have each.
    by_feature: HashMap<Feature, Vec<Line>>,
}

impl Places {
    const MAX_LINES_OF_A_FEATURE: usize = 16;

    fn of(program: &Program, weights: &Weights) -> Places {
        let texts = || program.files.iter().map(|(_, text)| text);
        let breaks = |text: &String| Vec::from_iter(text.match_indices('\n').map(|(at, _)| at));
        let breaks = Vec::from_iter(texts().map(breaks));
        let mut places = Places {
            is_shared: texts().map(|text| vec![false; text.len()]).collect(),
            by_line: BTreeMap::new(),
            by_feature: HashMap::new(),
        };
        features::of_source(program.language, &program.files, &mut |feature, file, tokens| {
            if !weights.contains_key(&feature) {
                return;
            }
            // An order of two statements is no reason to highlight one that the whole class has.
            for token in tokens.iter().filter(|_| feature.kind != Kind::Order) {
                places.is_shared[file][token.bytes.clone()].fill(true);
            }
            let line = (file, 1 + breaks[file].partition_point(|at| *at < tokens[0].bytes.start));
            places.by_line.entry(line).or_default().push(feature);
            let lines = places.by_feature.entry(feature).or_default();
            if lines.len() < Places::MAX_LINES_OF_A_FEATURE && lines.last() != Some(&line) {
                lines.push(line);
            }
        });
        places
    }

    fn shown(&self, program: &Program, other: &Places, weights: &Weights) -> Vec<ShownFile> {
        let (mut room, mut last_partner) = (MAX_LINES, (0, 0));
        let show_file = |(file, (path, text)): (usize, &(String, String))| {
            let (mut lines, mut start) = (Vec::new(), 0);
            for (line, number) in text.split_inclusive('\n').take(room).zip(1..) {
                let pieces = pieces(line.trim_end(), &self.is_shared[file][start..]);
                let partner = self.partner((file, number), last_partner, other, weights);
                let partner = partner.filter(|_| pieces.len() > 1);
                last_partner = partner.unwrap_or(last_partner);
                lines.push(ShownLine { pieces, partner });
                start += line.len();
            }
            room -= lines.len();
            let lines_left_out = text.lines().count() - lines.len();
            ShownFile { path: path.clone(), lines, lines_left_out }
        };
        program.files.iter().enumerate().map(show_file).collect()
    }

    /// Of lines that fit equally well, it is the first after the partner of the line before.
    fn partner(&self, line: Line, last: Line, other: &Places, weights: &Weights) -> Option<Line> {
        let mut votes = BTreeMap::<Line, f32>::new();
        for feature in self.by_line.get(&line)? {
            for theirs in other.by_feature.get(feature).into_iter().flatten() {
                *votes.entry(*theirs).or_default() += weights[feature].0;
            }
        }
        let rank = |(line, votes): &(Line, f32)| (-votes, *line <= last);
        let best = votes.into_iter().reduce(|a, b| if rank(&b) < rank(&a) { b } else { a });
        best.map(|(line, _)| line)
    }
}

/// Punctuation and spaces between two shared tokens are highlighted too, so a statement is one piece.
fn pieces(line: &str, is_shared: &[bool]) -> Vec<String> {
    let shown = &line[..line.floor_char_boundary(MAX_LINE_BYTES)];
    let mut highlights: Vec<Range<usize>> = Vec::new();
    for (at, letter) in
        shown.char_indices().filter(|(at, it)| is_shared[*at] && !it.is_whitespace())
    {
        match highlights.last_mut() {
            Some(last) if shown[last.end..at].chars().all(|it| " \t(){};,.:".contains(it)) => {
                last.end = at + letter.len_utf8()
            }
            _ => highlights.push(at..at + letter.len_utf8()),
        }
    }
    for highlight in &mut highlights {
        highlight.end =
            shown.len() - shown[highlight.end..].trim_start_matches(['(', ')', ';']).len();
    }
    let cuts = [0].into_iter().chain(highlights.into_iter().flat_map(|it| [it.start, it.end]));
    let cuts = Vec::from_iter(cuts);
    let mut pieces = Vec::from_iter(cuts.windows(2).map(|it| shown[it[0]..it[1]].to_string()));
    let rest = &line[cuts[cuts.len() - 1]..];
    pieces.push(text::clip(rest, MAX_LINE_BYTES));
    pieces
}
