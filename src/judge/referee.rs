//! What a referee is, and what it can see and say of a run.

use super::dice::Dice;
use super::exchange::Exchange;
use super::transcript::{Ending, Line, Transcript};
use super::trial::Trial;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::result::{Evidence, Hand};

/// A referee's own failure. It is the lab's error, and never costs a student a point.
pub type RefereeError = Box<dyn std::error::Error + Send + Sync>;

/// Follows a program's own moves through the rules, so that no fixed output is needed.
///
/// ```
/// use labcheck::{Fault, Referee, RefereeError, Run};
///
/// struct OneDie;
///
/// impl Referee for OneDie {
///     fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
///         match run.read().trim().parse::<u32>() {
///             Ok(roll @ 1..=6) => {
///                 run.pass("roll");
///                 run.chance("six", roll == 6, 1.0 / 6.0);
///             }
///             _ => run.fault(Fault::new("roll", "No roll is shown", "Print one number, 1 to 6.")),
///         }
///         Ok(())
///     }
/// }
/// ```
pub trait Referee {
    /// Makes the script of generated trial number `index`, from 0. With `None`, the lab's
    /// `[generate]` table makes it.
    ///
    /// labcheck shrinks a failing script by dropping lines and making numbers smaller, so
    /// [`Referee::judge`] must accept every such script.
    fn script(
        &mut self,
        index: usize,
        dice: &mut Dice,
    ) -> Result<Option<Vec<String>>, RefereeError> {
        let _ = (index, dice);
        Ok(None)
    }

    /// Plays and judges one run. The same output must always get the same verdict.
    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError>;
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Fault {
    pub(crate) check: String,
    /// The check that [`Fault::or_charge`] named.
    pub(crate) payer: Option<String>,
    pub(crate) cause: String,
    pub(crate) message: String,
    pub(crate) line: Option<usize>,
    /// How many lines of the run the referee had seen, if it had not seen the end.
    pub(crate) lines_seen: Option<usize>,
    pub(crate) place: Option<(String, usize)>,
    pub(crate) input: Option<String>,
    pub(crate) evidence: Vec<Evidence>,
    /// How many situations had been named when it was found.
    pub(crate) after_situations: usize,
}

impl Fault {
    /// `check` is an id from `lab.toml`. `cause` says what is wrong in words that fit every
    /// student with this fault: shrinking keeps it, and the class report groups by it. `message`
    /// says what happened in this run.
    pub fn new(check: &str, cause: impl Into<String>, message: impl Into<String>) -> Fault {
        Fault {
            check: check.into(),
            payer: None,
            cause: cause.into(),
            message: message.into(),
            line: None,
            lines_seen: None,
            place: None,
            input: None,
            evidence: Vec::new(),
            after_situations: 0,
        }
    }

    /// Charges another check, unless the fault's own check fails in other runs too. It is for a
    /// symptom that either rule could have caused, so that one mistake costs one check.
    pub fn or_charge(self, check: &str) -> Fault {
        Fault { payer: Some(check.into()), ..self }
    }

    /// Marks this line of the transcript, counted from 1.
    pub fn at_line(self, line: usize) -> Fault {
        Fault { line: Some(line), ..self }
    }

    /// Shows this line of the student's source.
    pub fn in_source(self, file: &str, line: usize) -> Fault {
        Fault { place: Some((file.into(), line)), ..self }
    }

    /// Shows this text as the failing input, in place of the script.
    pub fn with_input(self, input: impl Into<String>) -> Fault {
        Fault { input: Some(input.into()), ..self }
    }

    /// Adds a row of cards. Each is its rank, then its suit if it has one, as in `K` or `TS`.
    pub fn with_cards(mut self, label: &str, cards: impl IntoIterator<Item = String>) -> Fault {
        let hand = Hand { label: label.into(), cards: cards.into_iter().take(60).collect() };
        match self.evidence.last_mut() {
            Some(Evidence::Cards { hands }) => hands.push(hand),
            _ => self.evidence.push(Evidence::Cards { hands: vec![hand] }),
        }
        self
    }
}

/// What a referee or a comparison reported about one run.
#[derive(Clone, Debug, Default)]
pub(crate) struct Observations {
    pub faults: Vec<Fault>,
    pub passed: Vec<String>,
    pub situations: Vec<String>,
    /// An event's name, whether it happened, and its probability in fair play.
    pub chances: Vec<(String, bool, f64)>,
    /// A check, and a value that should vary between runs.
    pub samples: Vec<(String, String)>,
    pub ending_explained: bool,
    /// What to add to the message, if the run crashed or was stopped.
    pub ending_advice: Option<String>,
    /// The run was not about to make a choice when it ended, so a crash cannot have hidden one.
    pub ended_between_choices: bool,
    pub unreadable: bool,
}

impl Observations {
    pub fn pass(&mut self, check: &str) {
        if !self.passed.iter().any(|passed| passed == check) {
            self.passed.push(check.into());
        }
    }

    /// Keeps the first fault of each check.
    pub fn fault(&mut self, fault: Fault) {
        if self.is_first(&fault) {
            self.faults.push(Fault { after_situations: self.situations.len(), ..fault });
        }
    }

    fn is_first(&self, fault: &Fault) -> bool {
        !self
            .faults
            .iter()
            .any(|found| (&found.check, &found.payer) == (&fault.check, &fault.payer))
    }
}

/// A referee's connection to a run: in this process, or from a referee program through labcheck.
pub(crate) trait Link {
    fn language(&mut self) -> Result<String>;
    fn send(&mut self, text: &str) -> Result<()>;
    fn read(&mut self) -> Result<String>;
    fn read_line(&mut self) -> Result<Option<String>>;
    fn finish(&mut self) -> Result<()>;
    fn ended(&self) -> bool;
    fn cut_off(&self) -> bool;
    fn hit_limit(&self) -> bool;
    fn lines(&self) -> Vec<Line<'_>>;
    fn lines_seen(&self) -> Option<usize> {
        None
    }
    fn close(self: Box<Self>) -> Result<Transcript>;
}

/// A run in this process.
struct Direct<'a> {
    exchange: Exchange<'a>,
    language: Language,
}

impl Link for Direct<'_> {
    fn language(&mut self) -> Result<String> {
        Ok(self.language.key())
    }

    fn send(&mut self, text: &str) -> Result<()> {
        self.exchange.send(text)
    }

    fn read(&mut self) -> Result<String> {
        self.exchange.read()
    }

    fn read_line(&mut self) -> Result<Option<String>> {
        self.exchange.read_line()
    }

    fn finish(&mut self) -> Result<()> {
        self.exchange.finish()
    }

    fn ended(&self) -> bool {
        self.exchange.ended()
    }

    fn cut_off(&self) -> bool {
        self.exchange.transcript().cut_off()
    }

    fn hit_limit(&self) -> bool {
        matches!(self.exchange.transcript().ending, Ending::Limit(_))
    }

    fn lines(&self) -> Vec<Line<'_>> {
        self.exchange.transcript().whole_lines()
    }

    fn lines_seen(&self) -> Option<usize> {
        self.exchange.lines_seen()
    }

    fn close(mut self: Box<Self>) -> Result<Transcript> {
        self.exchange.finish().map(|()| self.exchange.into_transcript())
    }
}

/// One run of a student's program, in a referee's hands.
pub struct Run<'a> {
    link: Box<dyn Link + 'a>,
    trial: &'a Trial,
    observations: Observations,
    /// labcheck's own first error, which `close` returns. To the referee, the program just seems to
    /// have ended.
    error: Option<Error>,
}

impl<'a> Run<'a> {
    pub(crate) fn new(exchange: Exchange<'a>, trial: &'a Trial, language: Language) -> Run<'a> {
        Run::over(Direct { exchange, language }, trial)
    }

    pub(crate) fn over(link: impl Link + 'a, trial: &'a Trial) -> Run<'a> {
        Run { link: Box::new(link), trial, observations: Observations::default(), error: None }
    }

    pub(crate) fn close(self) -> Result<(Transcript, Observations)> {
        match self.error {
            Some(error) => Err(error),
            None => Ok((self.link.close()?, self.observations)),
        }
    }

    fn attempt<T: Default>(&mut self, step: impl FnOnce(&mut dyn Link) -> Result<T>) -> T {
        if self.error.is_some() {
            return T::default();
        }
        step(&mut *self.link).unwrap_or_else(|error| {
            self.error = Some(error);
            T::default()
        })
    }

    /// The program's language as `lab.toml` names it, such as `java` or `cpp`, so that a message
    /// can use that language's words. A later release may have more names.
    pub fn language(&mut self) -> String {
        self.attempt(|link| link.language())
    }

    /// The trial's script: from [`Referee::script`], from `[generate]`, or from a case.
    /// None of it is typed unless the referee sends it.
    pub fn script(&self) -> &'a [String] {
        &self.trial.script
    }

    /// The trial's seed, for choices of the referee's own.
    pub fn seed(&self) -> u64 {
        self.trial.seed
    }

    /// Types a line, once the program asks for one.
    pub fn send(&mut self, line: &str) {
        self.attempt(|link| link.send(line));
    }

    /// What the program prints until it next waits for input, or ends.
    pub fn read(&mut self) -> String {
        self.attempt(|link| link.read())
    }

    /// The next whole line, or `None` if the program waits for input or ends first.
    pub fn read_line(&mut self) -> Option<String> {
        self.attempt(|link| link.read_line())
    }

    /// Whether the program is known to have ended.
    pub fn ended(&self) -> bool {
        self.link.ended() || self.error.is_some()
    }

    /// Ends the input, waits for the program to end, and gives all of its output.
    pub fn finish(&mut self) -> Vec<Line<'_>> {
        self.attempt(|link| link.finish());
        self.link.lines()
    }

    /// Whether the program crashed or was stopped. labcheck charges that itself, so a referee
    /// should not also blame the program for output that is missing.
    pub fn cut_off(&self) -> bool {
        self.link.cut_off()
    }

    /// Whether the program was stopped at a limit, such as time or output.
    pub fn hit_limit(&self) -> bool {
        self.link.hit_limit()
    }

    /// This run kept the check's rule. A check that no run keeps or breaks earns nothing.
    pub fn pass(&mut self, check: &str) {
        self.observations.pass(check);
    }

    /// This run broke a rule.
    pub fn fault(&mut self, fault: Fault) {
        // `lines_seen` scans the output, so calling it for every repeat would take quadratic time.
        if self.observations.is_first(&fault) {
            self.observations.fault(Fault { lines_seen: self.link.lines_seen(), ..fault });
        }
    }

    /// The run has reached a situation worth counting. If an `edge` check names it, faults from
    /// here on are charged to that check.
    pub fn situation(&mut self, name: &str) {
        if !self.observations.situations.iter().any(|named| named == name) {
            self.observations.situations.push(name.into());
        }
    }

    /// A random event did or did not happen. `probability` is its chance in fair play, given
    /// everything that came before it.
    pub fn chance(&mut self, event: &str, happened: bool, probability: f64) {
        self.observations.chances.push((event.into(), happened, probability));
    }

    /// A value, such as a deal, that the check wants to vary from run to run.
    pub fn sample(&mut self, check: &str, value: impl Into<String>) {
        self.observations.samples.push((check.into(), value.into()));
    }

    /// The referee has accounted for the way this run ended, so a crash or limit is not charged.
    pub fn explain_ending(&mut self) {
        self.observations.ending_explained = true;
    }

    /// Adds a sentence to the message about this run's crash or limit, if it has one. It replaces
    /// any earlier advice.
    pub fn advise_on_ending(&mut self, advice: impl Into<String>) {
        self.observations.ending_advice = Some(advice.into());
    }

    /// No random choice was due when the run ended, so its crash does not count for `biased_by`.
    /// It is not public, because a referee that says it wrongly can fail a fair program.
    pub(crate) fn ended_between_choices(&mut self) {
        self.observations.ended_between_choices = true;
    }

    /// The output could not be followed. The run earns nothing, and a person is asked to look.
    pub fn unreadable(&mut self) {
        self.observations.unreadable = true;
    }
}
