//! The reference's verdicts: phrases that come and go, and neither label a value nor ask for one.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::ScannedRun;
use super::values::Values;
use crate::judge::results::meaning::{content_words, is_negated, is_refusal, is_request};
use crate::judge::results::slot::values_of;
use crate::judge::results::{Outcome, Shape};

pub struct Verdicts {
    pub shapes: Vec<Shape>,
    /// The keys of all the phrases that are the reference's wording.
    pub phrases: BTreeSet<String>,
}

/// A phrase of the reference, or several that always come together, and how the runs use it.
#[derive(Clone)]
struct Saying {
    outcome: Outcome,
    /// How often each run has it.
    counts: Vec<usize>,
    /// The run and the phrase where it is first said.
    first: (usize, usize),
    labels_a_result: bool,
    /// How often each run has it other than as the label of a result.
    non_label_counts: Vec<usize>,
    /// A `:`, `?` or `>` follows it, as after a prompt or a heading.
    ends_like_prompt: bool,
    /// The phrases that come next in its row, with `None` for a time that none does.
    next: BTreeSet<Option<String>>,
}

impl Saying {
    fn runs(&self) -> impl Iterator<Item = usize> {
        (0..self.counts.len()).filter(|&run| self.counts[run] > 0)
    }

    fn row(&self, runs: &[ScannedRun]) -> (usize, usize) {
        (self.first.0, runs[self.first.0].scan.phrases[self.first.1].row)
    }
}

pub fn learn(runs: &[ScannedRun], values: &Values, has_text: bool) -> Verdicts {
    let mut sayings = sayings(runs, values);
    // A text result that happens to be a word of the wording is no phrase of its own.
    let is_chance = |it: &Saying| {
        let key = &it.outcome.phrases[0];
        let is_slight = content_words(key).next().is_none() && !is_negated(key);
        has_text
            && ((it.runs().count() == 1 && runs.len() > 20)
                || (is_slight && it.runs().count() * 4 < runs.len()))
    };
    sayings.retain(|it| !is_chance(it));
    let phrases = sayings.iter().map(|it| it.outcome.phrases[0].clone()).collect();
    let is_request = |it: &Saying| it.ends_like_prompt && is_request(&it.outcome.phrases[0]);
    sayings.retain(|it| it.counts.iter().any(|&count| count != it.counts[0]) && !is_request(it));
    let (many, once): (Vec<Saying>, Vec<Saying>) =
        sayings.into_iter().partition(|it| it.counts.iter().any(|&count| count > 1));
    let mut shapes = single_verdicts(&once, runs, values);
    shapes.extend(repeated_verdict(many, runs, values));
    Verdicts { shapes, phrases }
}

fn results_in(run: &ScannedRun, values: &Values) -> Vec<Vec<usize>> {
    let of = |shape: &Shape| match shape {
        Shape::Values { columns, .. } => {
            values_of(columns.iter().flat_map(|it| &it.slots), &run.scan)
        }
        _ => Vec::new(),
    };
    values.shapes.iter().map(of).collect()
}

/// One for each phrase, in the order in which they are first said.
fn sayings(runs: &[ScannedRun], values: &Values) -> Vec<Saying> {
    let (mut sayings, mut known) = (Vec::<Saying>::new(), HashMap::<&str, usize>::new());
    for (index, run) in runs.iter().enumerate() {
        let scan = &run.scan;
        let series = results_in(run, values)
            .concat()
            .into_iter()
            .map(|at| &scan.series[scan.values[at].series]);
        let series: Vec<_> = series.collect();
        let is_label = |it: &&crate::judge::results::scan::Series, phrase: Option<usize>| {
            phrase.filter(|&at| {
                scan.phrases[at].row == it.row
                    || scan.rows[scan.phrases[at].row].text.ends_with(':')
            })
        };
        let labels: HashSet<usize> =
            series.iter().flat_map(|it| [is_label(it, it.before), it.after]).flatten().collect();
        let lists = results_in(run, values)
            .into_iter()
            .filter(|it| it.len() > 2 && scan.row_of(it[0]) == scan.row_of(it[it.len() - 1]));
        let items: HashSet<usize> = lists.map(|it| scan.row_of(it[0])).collect();
        for (at, phrase) in scan.phrases.iter().enumerate() {
            let nth = *known.entry(&phrase.key).or_insert(sayings.len());
            if nth == sayings.len() {
                let (phrases, text) = (vec![phrase.key.clone()], scan.words(at).into());
                let is_refusal =
                    scan.phrases[scan.phrases_in(phrase.row)].iter().any(|it| is_refusal(&it.key));
                sayings.push(Saying {
                    outcome: Outcome { phrases, text, is_evident: false, is_refusal },
                    counts: vec![0; runs.len()],
                    first: (index, at),
                    labels_a_result: true,
                    non_label_counts: vec![0; runs.len()],
                    ends_like_prompt: scan.rows[phrase.row].text[phrase.span.end..]
                        .starts_with([':', '?', '>']),
                    next: BTreeSet::new(),
                });
            }
            sayings[nth].counts[index] += 1;
            let next = scan.phrases.get(at + 1).filter(|it| it.row == phrase.row);
            sayings[nth].next.insert(next.map(|it| it.key.clone()));
            // In `1 2 Fizz 4 Buzz` the words are items of the list.
            let is_item = scan.phrases_in(phrase.row).len() > 1
                && !sayings[nth].ends_like_prompt
                && items.contains(&phrase.row);
            let is_label = labels.contains(&at) && !is_item;
            sayings[nth].non_label_counts[index] += usize::from(!is_label);
            sayings[nth].labels_a_result &= is_label
                || (scan.phrases_in(phrase.row).len() == 1 && sayings[nth].ends_like_prompt);
        }
    }
    sayings
}

/// Joins sayings that every run has equally often, and for which `is_near` holds.
fn join_companions(
    sayings: Vec<Saying>,
    is_near: impl Fn(&Saying, &Saying) -> bool,
) -> Vec<Saying> {
    let mut all: Vec<Saying> = Vec::new();
    for saying in sayings {
        match all.iter_mut().find(|it| it.counts == saying.counts && is_near(it, &saying)) {
            Some(first) => {
                first.outcome.phrases.extend(saying.outcome.phrases);
                first.outcome.text += &format!(" ... {}", saying.outcome.text);
                first.labels_a_result |= saying.labels_a_result;
            }
            None => all.push(saying),
        }
    }
    all
}

/// Whether the two differ by the same number in every run.
fn has_constant_offset(a: &[usize], b: &[usize]) -> bool {
    a.iter().zip(b).all(|(&own, &other)| own + b[0] == other + a[0])
}

/// Whether `counts` is a linear function of `of`, which is not constant.
fn is_linear(counts: &[usize], of: &[usize]) -> bool {
    let from_first = |all: &[usize], run: usize| all[run] as i64 - all[0] as i64;
    let Some(other) = (0..of.len()).find(|&run| of[run] != of[0]) else { return false };
    (0..of.len()).all(|run| {
        from_first(counts, run) * from_first(of, other)
            == from_first(counts, other) * from_first(of, run)
    })
}

/// For each word or number that is typed, and each prompt: how often each run has it.
fn typed_counts(runs: &[ScannedRun]) -> Vec<Vec<usize>> {
    let mut counts = BTreeMap::<String, Vec<usize>>::new();
    for (index, ScannedRun { typed, shown, .. }) in runs.iter().enumerate() {
        let (run, mut from) = (&shown.run, 0);
        let prompts = run.typed.iter().filter(|_| run.input_positions_known).map(|it| {
            let piece = &run.output[std::mem::replace(&mut from, it.at)..it.at];
            let line =
                piece.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
            format!(" {}", crate::judge::results::rows::masked(&crate::text::decode(line)))
        });
        for key in (0..typed.values.len()).map(|at| typed.text(at).to_string()).chain(prompts) {
            counts.entry(key).or_insert_with(|| vec![0; runs.len()])[index] += 1;
        }
    }
    counts.into_values().collect()
}

/// The verdict made of phrases that a run may say many times. A phrase whose count only follows the
/// input, as a menu's does, is left out.
fn repeated_verdict(
    mut sayings: Vec<Saying>,
    runs: &[ScannedRun],
    values: &Values,
) -> Option<Shape> {
    let (typed, sizes) =
        (typed_counts(runs), runs.iter().map(|it| it.typed.values.len()).collect::<Vec<_>>());
    let asking: Vec<Vec<usize>> =
        sayings.iter().filter(|it| it.ends_like_prompt).map(|it| it.counts.clone()).collect();
    // An amount of 1 is typed just as the command 1 is, so a few runs may be out of step.
    let answers = |counts: &[usize], typed: &[usize]| {
        let is_short = |(count, typed): &(&usize, &usize)| count < typed;
        counts.iter().zip(typed).all(|(count, typed)| count <= typed)
            && counts.iter().zip(typed).filter(is_short).count() * 5 < counts.len()
            && counts.iter().sum::<usize>() * 5 > typed.iter().sum::<usize>() * 4
    };
    sayings.retain(|it| {
        let mut steps = typed.iter().chain(&values.lengths).chain(&asking);
        let is_baseline =
            it.counts.iter().all(|&count| count > 0) && it.counts.iter().all(|&count| count <= 2);
        let follows_input = is_linear(&it.non_label_counts, &sizes)
            || steps.any(|step| has_constant_offset(&it.non_label_counts, step))
            || typed.iter().any(|typed| answers(&it.counts, typed));
        !(it.labels_a_result || is_baseline || follows_input)
    });
    let outcomes: Vec<Outcome> =
        join_companions(sayings, |_, _| true).into_iter().map(|it| it.outcome).collect();
    (!outcomes.is_empty()).then_some(Shape::Verdict { outcomes, repeats: true })
}

/// Whether one typed value decides that a run has the saying, as a menu's choice does for "Sum".
fn is_chosen(saying: &Saying, runs: &[ScannedRun]) -> bool {
    let typed = |run: usize, at: usize| {
        (at < runs[run].typed.values.len()).then(|| runs[run].typed.text(at))
    };
    let picks = |at: usize| {
        let choice = typed(saying.first.0, at);
        let with_choice = (0..runs.len()).filter(|&run| typed(run, at) == choice).count();
        saying.runs().all(|run| typed(run, at) == choice)
            && with_choice < runs.len()
            && saying.runs().count() * 2 > with_choice
    };
    saying.runs().count() >= 3 && (0..runs[saying.first.0].typed.values.len().min(8)).any(picks)
}

/// Phrases of which a run has at most one.
#[derive(Clone)]
struct Group(Vec<Saying>);

impl Group {
    fn outcome(&self, run: usize) -> Option<usize> {
        self.0.iter().position(|it| it.counts[run] > 0)
    }

    fn admits(&self, saying: &Saying) -> bool {
        saying.runs().all(|run| self.outcome(run).is_none())
    }

    /// Whether this group's outcome says what the other's is.
    fn decides(&self, other: &Group, runs: usize) -> bool {
        let mut known = HashMap::new();
        (0..runs).all(|run| {
            *known.entry(self.outcome(run)).or_insert(other.outcome(run)) == other.outcome(run)
        })
    }
}

/// Groups sayings that never share a run, and that have equally many sayings before them, or with
/// `from_end` after them. Runs that print `B`, `Pass` and `F`, `Fail` give two groups: `B` with
/// `F`, and `Pass` with `Fail`.
fn grouped(sayings: &[Saying], runs: &[ScannedRun], from_end: bool) -> Vec<Group> {
    let rank = |saying: &Saying| {
        let (run, at) = saying.first;
        let (before, after) = runs[run].scan.phrases.split_at(at);
        let side = if from_end { &after[1..] } else { before };
        sayings
            .iter()
            .filter(|it| side.iter().any(|phrase| phrase.key == it.outcome.phrases[0]))
            .count()
    };
    let mut ranked: Vec<(usize, &Saying)> = sayings.iter().map(|it| (rank(it), it)).collect();
    ranked.sort_by_key(|(rank, it)| (*rank, std::cmp::Reverse(it.runs().count())));
    let mut groups = Vec::<(usize, Group)>::new();
    for (rank, saying) in ranked {
        match groups.iter_mut().find(|(own, group)| *own == rank && group.admits(saying)) {
            Some((_, group)) => group.0.push(saying.clone()),
            None => groups.push((rank, Group(vec![saying.clone()]))),
        }
    }
    groups.into_iter().map(|(_, group)| group).collect()
}

/// Whether a saying comes just when one of several verdicts follows it, as `Grade` in `Grade: B`.
fn labels_a_verdict(label: &Saying, sayings: &[Saying]) -> bool {
    let is_under_it = |key: &Option<String>| {
        let next = sayings.iter().find(|it| key.as_ref() == Some(&it.outcome.phrases[0]));
        next.is_some_and(|it| it.runs().all(|run| label.counts[run] > 0))
    };
    label.ends_like_prompt && label.next.len() > 1 && label.next.iter().all(is_under_it)
}

/// The verdicts made of phrases that a run says at most once.
fn single_verdicts(all: &[Saying], runs: &[ScannedRun], values: &Values) -> Vec<Shape> {
    let is_wording =
        |it: &Saying| (it.labels_a_result && is_chosen(it, runs)) || labels_a_verdict(it, all);
    let sayings = all.iter().filter(|it| !is_wording(it)).cloned().collect();
    let mut sayings = join_companions(sayings, |a, b| a.row(runs) == b.row(runs));
    let mut groups: Vec<Group> = Vec::new();
    // Remarks may come before a verdict or after it, so whole groups, which have an outcome in
    // every run, are looked for from both ends first.
    for (from_end, must_be_whole) in [(false, true), (true, true), (false, false)] {
        for group in grouped(&sayings, runs, from_end) {
            if !must_be_whole || (0..runs.len()).all(|run| group.outcome(run).is_some()) {
                sayings.retain(|it| group.0.iter().all(|own| own.first != it.first));
                merge_group(group, &mut groups, runs.len());
            }
        }
    }
    let printed =
        |run: &ScannedRun| results_in(run, values).iter().map(Vec::is_empty).collect::<Vec<_>>();
    let printed: Vec<Vec<bool>> = runs.iter().map(printed).collect();
    let mut shapes = Vec::new();
    for (index, group) in groups.iter().enumerate() {
        let mut group = group.clone();
        for nth in 0..group.0.len() {
            let own: HashSet<&Vec<bool>> = group.0[nth].runs().map(|run| &printed[run]).collect();
            let is_evident = (0..runs.len())
                .all(|run| group.outcome(run) == Some(nth) || !own.contains(&printed[run]));
            group.0[nth].outcome.is_evident = is_evident;
        }
        // A lone remark that follows from another verdict, as "Well done" does, is wording.
        let is_decided = |(at, other): (usize, &Group)| {
            at != index && other.0.len() > 1 && other.decides(&group, runs.len())
        };
        let is_remark = group.0.len() == 1 && groups.iter().enumerate().any(is_decided);
        // A label that comes just when its result does says nothing of its own.
        group.0.retain(|it| !(it.labels_a_result && it.outcome.is_evident));
        if !is_remark && !group.0.is_empty() {
            shapes.push(Shape::Verdict {
                outcomes: group.0.into_iter().map(|it| it.outcome).collect(),
                repeats: false,
            });
        }
    }
    shapes
}

/// Merges a group into one that splits the runs alike, or else into one that shares no run with it.
/// Failing both, it is added as it is.
fn merge_group(group: Group, groups: &mut Vec<Group>, runs: usize) {
    let says_the_same = |it: &&mut Group| {
        it.0.len() == group.0.len() && it.decides(&group, runs) && group.decides(it, runs)
    };
    if let Some(first) = groups.iter_mut().find(says_the_same) {
        for saying in &mut first.0 {
            let same = group.0.iter().filter(|it| it.counts == saying.counts);
            saying.outcome.phrases.extend(same.flat_map(|it| it.outcome.phrases.clone()));
        }
    } else if let Some(first) =
        groups.iter_mut().find(|it| group.0.iter().all(|saying| it.admits(saying)))
    {
        first.0.extend(group.0);
    } else {
        groups.push(group);
    }
}
