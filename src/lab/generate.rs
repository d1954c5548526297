//! Generated input: `[generate]` as a proptest strategy, so that a failing input shrinks.

#[cfg(feature = "cli")]
mod draft;

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::strategy::{Union, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use serde::{Deserialize, Serialize};

#[cfg(feature = "cli")]
pub use self::draft::{Draft, Place};
use crate::judge::Dice;
use crate::text;

const MAX_VALUES_PER_INPUT: f64 = 1e6;
const MAX_NESTING: usize = 8;

/// Inputs that are made from the lab's seed.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Generate {
    /// The lines of input. `{name}` stands for one of the values.
    pub input: Vec<String>,
    pub values: BTreeMap<String, Value>,
    /// Also try the inputs on either side of each change in the reference's outcome. The default is
    /// to do so only with free wording.
    pub boundaries: Option<bool>,
}

/// One of `min` and `max`, `choices`, `patterns` or `text`; with `count`, a list of them.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Value {
    pub min: Option<f64>,
    pub max: Option<f64>,
    /// How many digits a number has after the point.
    pub decimals: u8,
    /// Simplest first, since shrinking moves toward the first. A choice may hold `{name}`s.
    #[serde(deserialize_with = "texts_or_numbers")]
    #[cfg_attr(feature = "cli", schemars(with = "Vec<Scalar>"))]
    pub choices: Vec<String>,
    /// Regular expressions, simplest first.
    pub patterns: Vec<String>,
    /// A template, whose values are drawn afresh for each item of a list.
    pub text: Option<String>,
    /// This list's length: a number, or the name of a whole-number value.
    pub count: Option<Count>,
    /// Stands between a list's items. The default is a space; "\n" gives a line each.
    pub separator: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "a count is a whole number, or the name of a value")]
pub enum Count {
    Fixed(u32),
    Named(String),
}

#[derive(Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(untagged, expecting = "write a whole number, or text in quotes")]
pub(super) enum Scalar {
    Text(String),
    Whole(i64),
}

/// Reads a list of texts and whole numbers as texts. A fraction needs quotes, since TOML would not
/// keep its spelling.
pub(super) fn texts_or_numbers<'de, D>(from: D) -> Result<Vec<String>, D::Error>
where
    D: serde::Deserializer<'de>,
{
    let spelt = Vec::deserialize(from)?.into_iter().map(|scalar| match scalar {
        Scalar::Text(text) => text,
        Scalar::Whole(number) => number.to_string(),
    });
    Ok(spelt.collect())
}

/// What proptest drew for a value or a template, before it is rendered as text.
#[derive(Clone, Debug)]
enum Drawn {
    Text(String),
    /// Which choice, and its own values.
    Choice(usize, Box<Drawn>),
    List(Vec<Drawn>),
    Template(BTreeMap<String, Drawn>),
}

pub struct Generator {
    spec: Generate,
    strategy: BoxedStrategy<Drawn>,
}

/// One generated input, with the ways to make it simpler.
pub struct Input<'a> {
    spec: &'a Generate,
    tree: Box<dyn ValueTree<Value = Drawn>>,
}

impl Generator {
    /// The error is the name of a value, if one is at fault, and what is wrong.
    pub fn new(spec: &Generate) -> Result<Generator, (String, String)> {
        let (strategy, size) = spec.template(&spec.input.join("\n"), "", 0)?;
        if spec.input.is_empty() || size > MAX_VALUES_PER_INPUT {
            return Err((String::new(), "`input` needs from one line to a million values".into()));
        }
        Ok(Generator { spec: spec.clone(), strategy })
    }

    pub fn input(&self, dice: &mut Dice) -> Result<Input<'_>, String> {
        let tree = self.strategy.new_tree(&mut runner(dice));
        Ok(Input { spec: &self.spec, tree: tree.map_err(|reason| reason.to_string())? })
    }
}

fn runner(dice: &mut Dice) -> TestRunner {
    let seed = [(); 4].map(|()| dice.next_u64().to_le_bytes()).concat();
    // Stated here, because the defaults come from the environment.
    let config =
        Config { max_local_rejects: 65_536, failure_persistence: None, ..Config::default() };
    TestRunner::new_with_rng(config, TestRng::from_seed(RngAlgorithm::ChaCha, &seed))
}

impl Input<'_> {
    pub fn lines(&self) -> Vec<String> {
        self.spec.lines(&self.tree.current())
    }

    /// Moves to the next input to try, given whether this one still failed.
    pub fn step(&mut self, failed: bool) -> bool {
        if failed { self.tree.simplify() } else { self.tree.complicate() }
    }
}

/// Stands for an empty list of lines, which must not leave a blank line behind.
const NO_LINES: &str = "\u{e000}";

/// A strategy and the most values that it can give, or an error as in [`Generator::new`].
type BuiltStrategy = Result<(BoxedStrategy<Drawn>, f64), (String, String)>;

impl Generate {
    /// All that decides which inputs are legal. It is stored, so it must never change.
    pub fn fingerprint(&self) -> String {
        let of = |(name, value): (&String, &Value)| {
            let Value { min, max, decimals, choices, patterns, text, count, separator } = value;
            serde_json::json!([name, min, max, decimals, choices, patterns, text, count, separator])
        };
        serde_json::json!([self.input, self.values.iter().map(of).collect::<Vec<_>>()]).to_string()
    }

    fn lines(&self, drawn: &Drawn) -> Vec<String> {
        let (template, mut lengths) = (self.input.join("\n"), BTreeMap::new());
        // A count is often written before its list, so the first pass only finds the lengths.
        self.render(&template, drawn, &mut lengths);
        let text = self.render(&template, drawn, &mut lengths);
        let lines = text.split('\n').filter(|&line| line != NO_LINES);
        lines.map(|line| line.replace(NO_LINES, "")).collect()
    }

    fn is_count(&self, name: &str) -> bool {
        self.values
            .values()
            .any(|value| matches!(&value.count, Some(Count::Named(count)) if count == name))
    }

    fn lookup(&self, name: &str, owner: &str) -> Result<&Value, (String, String)> {
        self.values.get(name).ok_or_else(|| {
            let hint = text::did_you_mean(name, self.values.keys().map(String::as_str));
            (owner.into(), format!("there is no value `{name}` in `generate.values`{hint}"))
        })
    }

    /// `owner` names the value that holds the template, and is empty for `input`.
    fn template(&self, template: &str, owner: &str, depth: usize) -> BuiltStrategy {
        if depth > MAX_NESTING {
            return Err((owner.into(), format!("`{owner}` holds itself, or is nested too deeply")));
        }
        let (mut names, mut strategies, mut size) = (Vec::new(), Vec::new(), 0.0);
        for name in text::placeholders(template).into_iter().filter_map(|(_, name)| name) {
            let value = self.lookup(name, owner)?;
            if !self.is_count(name) && !names.iter().any(|seen| seen == name) {
                let (strategy, most) = self.value(name, value, depth)?;
                names.push(name.to_string());
                strategies.push(strategy);
                size += most;
            }
        }
        let named =
            move |drawn: Vec<Drawn>| Drawn::Template(names.iter().cloned().zip(drawn).collect());
        Ok((strategies.prop_map(named).boxed(), size))
    }

    fn value(&self, name: &str, value: &Value, depth: usize) -> BuiltStrategy {
        let mistake = |message: String| (name.to_string(), format!("`{name}`: {message}"));
        let lists = (value.choices.is_empty(), value.patterns.is_empty());
        let (item, size) = match (value.min.zip(value.max), lists, &value.text) {
            (Some((min, max)), (true, true), None) => {
                (number(min, max, value.decimals).map_err(mistake)?, 1.0)
            }
            (None, (false, true), None) => {
                let (mut choices, mut size) = (Vec::new(), 1f64);
                for (index, choice) in value.choices.iter().enumerate() {
                    let (values, most) = self.template(choice, name, depth + 1)?;
                    choices.push(values.prop_map(move |drawn| Drawn::Choice(index, drawn.into())));
                    size = size.max(most);
                }
                (Union::new(choices).boxed(), size)
            }
            (None, (true, false), None) => {
                let patterns: Result<Vec<_>, _> = value.patterns.iter().map(pattern).collect();
                (Union::new(patterns.map_err(mistake)?).prop_map(Drawn::Text).boxed(), 1.0)
            }
            (None, (true, true), Some(text)) => self.template(text, name, depth + 1)?,
            _ => {
                return Err(mistake(
                    "give one of `min` and `max`, `choices`, `patterns` or `text`".into(),
                ));
            }
        };
        let count = match &value.count {
            None => return Ok((item, size)),
            Some(Count::Fixed(count)) => {
                let list = prop::collection::vec(item, *count as usize);
                return Ok((list.prop_map(Drawn::List).boxed(), size * f64::from(*count)));
            }
            Some(Count::Named(count)) => count,
        };
        let length = self.lookup(count, name)?;
        match length.min.zip(length.max).filter(|_| length.decimals == 0) {
            Some((min, max)) if 0.0 <= min && min <= max && max <= MAX_VALUES_PER_INPUT => {
                let list = prop::collection::vec(item, min as usize..=max as usize);
                Ok((list.prop_map(Drawn::List).boxed(), size * max))
            }
            _ => Err(mistake(format!(
                "its count `{count}` needs a whole `min` and `max`, from 0 up"
            ))),
        }
    }

    /// Fills in a template. A named count is never drawn: it is the length of the first list that
    /// uses it, and later lists are cut or repeated to fit. With `{n} {xs}`, shrinking `xs` from
    /// `4 7 1` to `4 1` so turns `n` from 3 to 2. `lengths` holds the counts by name.
    fn render(
        &self,
        template: &str,
        drawn: &Drawn,
        lengths: &mut BTreeMap<String, usize>,
    ) -> String {
        let Drawn::Template(drawn) = drawn else { return String::new() };
        let mut out = String::new();
        for (before, name) in text::placeholders(template) {
            out += before;
            let Some((name, value)) = name.and_then(|name| self.values.get_key_value(name)) else {
                continue;
            };
            let item = |item: &Drawn, lengths: &mut _| match item {
                Drawn::Text(text) => text.clone(),
                Drawn::Choice(index, drawn) => self.render(&value.choices[*index], drawn, lengths),
                _ => self.render(value.text.as_deref().unwrap_or(""), item, lengths),
            };
            match (drawn.get(name), &value.count) {
                (Some(Drawn::List(items)), Some(count)) => {
                    let mut length = items.len();
                    if let Count::Named(count) = count {
                        let shared = lengths.entry(count.clone()).or_insert(length);
                        *shared = if items.is_empty() { 0 } else { *shared };
                        length = *shared;
                    }
                    let items = items.iter().cycle().take(length);
                    let items: Vec<String> = items.map(|each| item(each, lengths)).collect();
                    let separator = value.separator.as_deref().unwrap_or(" ");
                    out += &items.join(separator);
                    out += if items.is_empty() && separator == "\n" { NO_LINES } else { "" };
                }
                (Some(drawn), _) => out += &item(drawn, lengths),
                (None, _) => {
                    let least = value.min.unwrap_or(0.0) as usize;
                    out += &lengths.get(name).unwrap_or(&least).to_string();
                }
            }
        }
        out
    }
}

/// Text that matches a regular expression. `\d`, `\w` and `\s` are narrowed to ASCII, since they
/// would otherwise draw from all of Unicode, which nobody types.
fn pattern(written: &String) -> Result<BoxedStrategy<String>, String> {
    let in_ascii = |part: &str| {
        part.replace(r"\d", "[0-9]").replace(r"\w", "[0-9A-Za-z_]").replace(r"\s", r"[\x20]")
    };
    let ascii: Vec<String> = written.split(r"\\").map(in_ascii).collect();
    let strategy = prop::string::string_regex(&ascii.join(r"\\"))
        .map_err(|error| format!("`{written}` cannot be generated: {error}"))?;
    let mut runner = runner(&mut Dice::new(0));
    let samples = (0..40).filter_map(|_| Some(strategy.new_tree(&mut runner).ok()?.current()));
    let is_stray = |c: char| match c.is_ascii() {
        true => c.is_control() && !"\n\t".contains(c),
        false => written.is_ascii() && !written.contains(r"\u") && !written.contains(r"\p"),
    };
    match samples.into_iter().any(|sample| sample.contains(is_stray)) {
        true => Err(format!(
            "`{written}` gives characters that nobody types; list those you want, as in `[a-z ]`"
        )),
        false => Ok(strategy.boxed()),
    }
}

/// Numbers in a range. Its ends and zero are drawn more often, since faults are common there.
fn number(min: f64, max: f64, decimals: u8) -> Result<BoxedStrategy<Drawn>, String> {
    let scale = 10f64.powi(decimals.into());
    let (low, high) = ((min * scale).round(), (max * scale).round());
    if !(low <= high && low.abs().max(high.abs()) <= 9e15) {
        return Err("`min` must not be above `max`, and both must have at most 15 digits".into());
    }
    let (low, high) = (low as i64, high as i64);
    let zero = 0.clamp(low, high);
    // Every branch starts at the number nearest zero and shrinks back to it.
    let near = (zero - 10).max(low)..=(zero + 10).min(high);
    let ends = prop::sample::select(vec![zero, low, high]);
    let steps = prop_oneof![2 => near, 6 => low..=high, 2 => ends];
    Ok(steps.prop_map(move |steps| number_text(steps, decimals)).boxed())
}

/// `steps` counts in units of the last decimal: 125 steps with 2 decimals is `1.25`.
fn number_text(steps: i64, decimals: u8) -> Drawn {
    Drawn::Text(format!("{:.*}", usize::from(decimals), steps as f64 / 10f64.powi(decimals.into())))
}

#[cfg(test)]
mod tests;
