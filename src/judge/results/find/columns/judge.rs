//! Judges the values of one run, and says what is wrong in the student's own words.

use super::{ColumnFit, ColumnFits, is_nothing, is_printed, layout};
use crate::judge::results::Form;
use crate::judge::results::agree::drops_zeros;
use crate::judge::results::find::naming::Naming;
use crate::judge::results::find::search::{Target, rough_key};
use crate::judge::results::find::{Finding, Lab, Run, quoted};
use crate::judge::results::meaning::{content_words, is_negated, is_refusal};
use crate::judge::results::scan::Scan;
use crate::judge::results::slot::values_of;
use crate::judge::results::tokens::is_bar;
use crate::result::Evidence;
use crate::text;

const WRONG_RESULT: &str = "The result is wrong";
const SECOND_ANSWER: &str = "There is more than one answer";
/// How many items of a list are shown before the first wrong one, and in all.
const MAX_ITEMS_BEFORE_WRONG: usize = 8;
const MAX_SHOWN_ITEMS: usize = 16;

pub struct Judge<'a> {
    lab: Lab<'a>,
    found: &'a ColumnFits,
    targets: &'a [(usize, Target<'a>)],
    run: &'a Run,
    /// For each column, the reference's values and the student's.
    values: Vec<(Vec<usize>, Vec<usize>)>,
}

fn row(scan: &Scan, value: usize) -> &str {
    &scan.rows[scan.row_of(value)].text
}

fn items(scan: &Scan, values: &[usize], first_wrong: usize) -> String {
    let from = first_wrong.saturating_sub(MAX_ITEMS_BEFORE_WRONG);
    let mut shown: Vec<&str> = Vec::new();
    for &at in values.iter().skip(from).take(MAX_SHOWN_ITEMS) {
        let starts_sentence = scan.values[at].number.is_none() && scan.gap(at).is_none();
        shown.extend((starts_sentence && !shown.is_empty()).then_some("/"));
        shown.push(scan.text(at));
    }
    shown.splice(..0, (from > 0).then_some("..."));
    shown.extend((values.len() > from + MAX_SHOWN_ITEMS).then_some("..."));
    text::clip(&shown.join(" "), 400)
}

impl<'a> Judge<'a> {
    pub fn new(
        lab: Lab<'a>,
        found: &'a ColumnFits,
        targets: &'a [(usize, Target)],
        run: &'a Run,
    ) -> Judge<'a> {
        let of = |((_, target), fit): (&(usize, Target), &ColumnFit)| {
            (target.wanted(run), values_of(&fit.slots, &run.scan))
        };
        Judge {
            lab,
            found,
            targets,
            run,
            values: targets.iter().zip(&found.columns).map(of).collect(),
        }
    }

    fn name(&self, column: usize) -> &str {
        let (result, target) = self.targets[column];
        let is_table = self.targets.iter().filter(|it| it.0 == result).count() > 1;
        let own = target
            .column
            .label
            .first()
            .filter(|_| is_table)
            .and_then(|key| content_words(key).next());
        own.unwrap_or(self.lab.results.results[result].name())
    }

    fn line(&self, value: usize) -> Option<usize> {
        self.run.scan.rows[self.run.scan.row_of(value)].line
    }

    fn says(&self, value: usize) -> String {
        format!(
            "{}your program says {}",
            self.run.message_prefix(),
            quoted(row(&self.run.scan, value))
        )
    }

    fn wordings(&self, want: usize, got: usize) -> Evidence {
        let shown = |scan, value| Some(text::clip(row(scan, value), 240));
        Evidence::Difference {
            expected: shown(&self.run.expected.scan, want),
            printed: shown(&self.run.scan, got),
        }
    }

    pub fn column(&self, own: usize) -> Finding {
        let (target, (wanted, got)) = (self.targets[own].1, &self.values[own]);
        if let Some(finding) = self.unasked(own) {
            return finding;
        } else if wanted.is_empty() {
            return got.first().map_or(Finding::Silent, |&got| self.unwanted(own, got));
        } else if target.matched(self.run, wanted, got.clone()) != Some(wanted.len()) {
            return self.mismatch(own);
        }
        let fault = layout::fault(target, self.run, wanted, got).map(|(at, why)| {
            let message = format!(
                "{}, with the right {}, but {why}",
                self.says(at),
                quoted(self.run.scan.text(at))
            );
            let want = wanted[got.binary_search(&at).unwrap_or(0)];
            Finding::wrong("The layout is wrong", message, self.line(at))
                .with_evidence(self.wordings(want, at))
        });
        fault
            .or_else(|| self.second_answer(own))
            .or_else(|| self.misnamed(own))
            .or_else(|| self.misnumbered(own))
            .or_else(|| self.wrong_minutes(own))
            .or_else(|| self.without_zeros(own))
            .unwrap_or(Finding::Right)
    }

    /// Judges a dialogue that is right but for the answers of its [`super::StatusLine`].
    fn unasked(&self, own: usize) -> Option<Finding> {
        let status = self.found.columns[own].status.as_ref()?;
        let got = status.first(self.targets[own].1, self.run, &self.values[own].1)?;
        let question = format!(
            "{}, where the reference gives no such answer. The other answers are right, so it may be no more than a remark",
            self.says(got)
        );
        Some(if status.is_confirmed { Finding::Right } else { Finding::unsure(question) })
    }

    fn misnumbered(&self, own: usize) -> Option<Finding> {
        let ((wanted, got), expected) = (&self.values[own], &self.run.expected.scan);
        let (want, got) = layout::misnumbered(self.run, wanted, got)?;
        let message = format!(
            "{} where the reference says {}, with another number before it",
            self.says(got),
            quoted(row(expected, want))
        );
        // Rows may be counted from 0 or from 1, but a bar's number is what it counts.
        let finding = match is_bar(expected.text(want)) {
            true => Finding::wrong("A result has another's label", message, self.line(got)),
            false => Finding::unsure(message),
        };
        Some(finding.with_evidence(self.wordings(want, got)))
    }

    /// The minutes of `3:05` belong to the answer, though they may only repeat the input.
    fn wrong_minutes(&self, own: usize) -> Option<Finding> {
        let ((wanted, got), expected, scan) =
            (&self.values[own], &self.run.expected.scan, &self.run.scan);
        let minutes = |scan: &Scan, hour: usize| {
            Some(hour + 1).filter(|&it| it < scan.values.len() && scan.gap(it) == Some(":"))
        };
        let (want, got) = minutes(expected, wanted[0]).zip(minutes(scan, got[0]))?;
        let is_result = self.values.iter().any(|(wanted, _)| wanted.contains(&want));
        (!is_result && expected.text(want) != scan.text(got)).then(|| {
            let should_be = quoted(expected.text(want));
            let message = format!("{}; after the colon it should have {should_be}", self.says(got));
            Finding::wrong(WRONG_RESULT, message, self.line(got))
        })
    }

    /// 120 backwards is `021` as digits and `21` as a number, and only the task says which is meant.
    fn without_zeros(&self, own: usize) -> Option<Finding> {
        let ((wanted, got), expected) = (&self.values[own], &self.run.expected.scan);
        let is_dropped = |(want, got): &(&usize, &usize)| {
            expected.text(**want).starts_with('0')
                && drops_zeros((expected, **want), (&self.run.scan, **got))
        };
        let (&want, &got) = wanted.iter().zip(got).find(is_dropped)?;
        let question = format!(
            "{}, where the reference has {}. That is the same number, but the task may ask for the zeros",
            self.says(got),
            quoted(expected.text(want))
        );
        Some(Finding::unsure(question).with_evidence(self.wordings(want, got)))
    }

    /// Whether the reference has this value for some other result.
    fn is_of_another(&self, own: usize, got: usize) -> bool {
        let has = |other: usize| {
            self.values[other]
                .0
                .iter()
                .take(MAX_SHOWN_ITEMS)
                .any(|&want| self.targets[other].1.agree(self.run, want, got))
        };
        (0..self.values.len()).any(|other| other != own && has(other))
    }

    /// Judges a value that the program prints where the reference has no such result.
    fn unwanted(&self, own: usize, got: usize) -> Finding {
        let (target, run) = (self.targets[own].1, self.run);
        let is_single = target.form == Form::Single;
        // `Tax: 0` says the same as "No tax", but `Result: 0` is not the same as an error.
        let is_refused = run.expected.scan.phrases.iter().any(|it| is_refusal(&it.key));
        let is_harmless = (run.scan.values[got].number == Some(0.0) && !is_refused)
            || self.is_of_another(own, got);
        let repeats = (0..self.values[own].1.len())
            .all(|nth| target.is_repeat(run, &self.values[own].1, nth));
        if run.expected.is_uncertain
            || target.column.precision.is_text
            || repeats
            || (is_single && is_harmless)
        {
            return Finding::Silent;
        }
        let message = format!("{}, where there should be no {}", self.says(got), self.name(own));
        match is_single && self.values.iter().any(|(wanted, _)| !wanted.is_empty()) {
            true => Finding::unsure(format!("{message}. It may be no more than a remark")),
            false => Finding::wrong(
                "There is a result where there should be none",
                message,
                self.line(got),
            ),
        }
    }

    fn mismatch(&self, own: usize) -> Finding {
        let (target, fit, run) = (self.targets[own].1, &self.found.columns[own], self.run);
        let (wanted, expected, name) = (&self.values[own].0, &run.expected.scan, self.name(own));
        let all = target.ordered(&run.scan, self.values[own].1.clone());
        let (mut got, mut right) = (Vec::new(), 0);
        for (nth, &value) in all.iter().enumerate() {
            let agrees = wanted.get(got.len()).is_some_and(|&want| target.agree(run, want, value));
            if agrees || !target.is_repeat(run, &all, nth) {
                right += usize::from(agrees && right == got.len());
                got.push(value);
            }
        }
        let should_be = format!("the {name} should be {}", quoted(&items(expected, wanted, 0)));
        let finding = match (wanted.get(right), got.get(right)) {
            (Some(&want), None) if got.is_empty() => return self.absent(own, want, &should_be),
            // "Player 1 loses" may well be "Player 2 wins".
            (Some(&want), Some(&got)) if fit.naming == Naming::Opposite && !fit.is_found => {
                let question = format!(
                    "{} where the reference says {}, which may come to the same",
                    self.says(got),
                    quoted(row(expected, want))
                );
                return Finding::unsure(question);
            }
            (Some(&want), Some(&got)) if fit.rounds_halves => {
                let question = format!(
                    "{}, where the reference has {}. The two may only round a half differently; \
                     `tolerance` under [compare] would allow that",
                    self.says(got),
                    quoted(expected.text(want))
                );
                return Finding::unsure(question);
            }
            _ if target.form == Form::Single && got.len() > 1 => {
                let both =
                    text::list(got.iter().take(3).map(|&at| quoted(run.scan.text(at))), "and");
                let message = format!(
                    "{}your program gives {both}; {should_be}, and nothing else",
                    run.message_prefix()
                );
                return Finding::wrong(SECOND_ANSWER, message, self.line(got[1]));
            }
            _ if target.form == Form::Single || wanted.len().max(got.len()) == 1 => {
                return Finding::wrong(
                    WRONG_RESULT,
                    format!("{}; {should_be}", self.says(got[0])),
                    self.line(got[0]),
                );
            }
            (Some(&want), Some(&got)) => {
                let (want, is) = (quoted(expected.text(want)), quoted(run.scan.text(got)));
                let message = format!(
                    "{}your program has {is} in the {name}, where {want} should be",
                    run.message_prefix()
                );
                Finding::wrong(WRONG_RESULT, message, self.line(got))
            }
            (None, Some(&got)) => {
                let is = quoted(run.scan.text(got));
                let message = format!(
                    "{}your program goes on with {is} after the end of the {name}",
                    run.message_prefix()
                );
                Finding::wrong(WRONG_RESULT, message, self.line(got))
            }
            (want, None) => {
                let want = quoted(want.map_or("", |&it| expected.text(it)));
                Finding::missing(format!(
                    "{}your program leaves {want} out of the {name}",
                    run.message_prefix()
                ))
            }
        };
        let shown = |scan, values| Some(items(scan, values, right));
        finding.with_evidence(Evidence::Difference {
            expected: shown(expected, wanted),
            printed: shown(&run.scan, &got),
        })
    }

    fn absent(&self, own: usize, want: usize, should_be: &str) -> Finding {
        let (run, fit) = (self.run, &self.found.columns[own]);
        let denies = run
            .scan
            .phrases
            .iter()
            .any(|it| is_negated(&it.key) && !self.found.constant.contains(&it.key));
        if denies && is_nothing(run, want) && self.values[own].0.len() == 1 && !fit.slots.is_empty()
        {
            return Finding::Right;
        } else if fit.is_given_in_words {
            let printed = run
                .scan
                .rows
                .iter()
                .rfind(|it| !it.text.is_empty())
                .map(|it| text::clip(&it.text, 240));
            let expected = Some(text::clip(row(&run.expected.scan, want), 240));
            let question = format!(
                "{}{should_be}, and your program seems to say that in words",
                run.message_prefix()
            );
            return Finding::unsure(question)
                .with_evidence(Evidence::Difference { expected, printed });
        }
        // The value is in this output by chance, as part of an echo. Another run lacks it
        // altogether, and makes a clearer example.
        if fit.is_ever_absent && is_printed(self.targets[own].1, run, want) {
            return Finding::Silent;
        }
        Finding::missing(format!(
            "{}{should_be}, and your program does not print it",
            run.message_prefix()
        ))
    }

    fn second_answer(&self, own: usize) -> Option<Finding> {
        let (target, fit, run) = (self.targets[own].1, &self.found.columns[own], self.run);
        let (wanted, got) = &self.values[own];
        let mut strays = Vec::new();
        if fit.slots.iter().any(|slot| !slot.is_whole()) {
            let mut taken: Vec<usize> =
                self.values.iter().flat_map(|(_, got)| got).copied().collect();
            taken.sort();
            strays = fit.neighbours.strays(target.form, &fit.slots, run, [got, &taken]);
            // A result that was not found may stand here too, with wrong values.
            let unfound =
                self.found.columns.iter().zip(&self.values).filter(|(it, _)| !it.is_found);
            let spare: usize =
                unfound.map(|(_, (wanted, got))| wanted.len().saturating_sub(got.len())).sum();
            if target.form == Form::Single && strays.len() <= spare {
                strays.clear();
            }
        }
        let rivals = values_of(&fit.rivals, &run.scan).into_iter();
        // In `The mean of 3 marks is 70` the other number is part of the label.
        strays.extend(
            rivals.filter(|&it| !fit.is_named || run.scan.row_of(it) != run.scan.row_of(got[0])),
        );
        let is_same = |it: usize| target.form == Form::Single && target.agree(run, wanted[0], it);
        let stray = strays.into_iter().find(|&it| !is_same(it))?;
        let (name, should_be) = (self.name(own), quoted(&items(&run.expected.scan, wanted, 0)));
        let also = quoted(run.scan.text(stray));
        let message = format!(
            "{}your program also gives {also}; the {name} should be {should_be}, and nothing else",
            run.message_prefix()
        );
        Some(Finding::wrong(SECOND_ANSWER, message, self.line(stray)))
    }

    fn misnamed(&self, own: usize) -> Option<Finding> {
        let ((wanted, got), expected) = (&self.values[own], &self.run.expected.scan);
        if self.found.columns[own]
            .units
            .as_ref()
            .is_some_and(|it| it.is_wrong(self.run, wanted[0], got[0]))
        {
            let message = format!(
                "{}; the unit should be as in {}",
                self.says(got[0]),
                quoted(row(expected, wanted[0]))
            );
            return Some(Finding::wrong("The unit is wrong", message, self.line(got[0])));
        }
        if self.found.columns[own].swaps.has(self.run, wanted[0], got[0]) {
            let should = quoted(row(expected, wanted[0]));
            let message = format!("{}; it should say {should}, in any words", self.says(got[0]));
            return Some(Finding::wrong(
                "A result has another's label",
                message,
                self.line(got[0]),
            ));
        }
        let other = match self.found.columns[own].naming {
            Naming::Right => return None,
            Naming::Swapped(other) | Naming::Unclear(other) => other,
            Naming::Opposite => {
                let message = format!(
                    "{}, which is the opposite of {}",
                    self.says(got[0]),
                    quoted(row(expected, wanted[0]))
                );
                return Some(Finding::wrong(WRONG_RESULT, message, self.line(got[0])));
            }
        };
        let roughly =
            |values: &[usize]| values.iter().map(|&at| rough_key(expected, at)).collect::<Vec<_>>();
        // Where the two have the same value, either label is true.
        if roughly(wanted) == roughly(&self.values[other].0) {
            return Some(Finding::Silent);
        }
        let (name, other, value) =
            (self.name(own), self.name(other), quoted(self.run.scan.text(got[0])));
        let start = format!("{}, and {value} is the {name}", self.says(got[0]));
        if let Naming::Swapped(_) = self.found.columns[own].naming {
            return Some(Finding::wrong(
                "A result has another's label",
                format!("{start}, not the {other}"),
                self.line(got[0]),
            ));
        }
        let question =
            format!("{start}. labcheck cannot tell whether it is called that, or the {other}");
        Some(Finding::unsure(question).with_evidence(self.wordings(wanted[0], got[0])))
    }
}
