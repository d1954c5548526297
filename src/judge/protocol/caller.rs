//! labcheck's side: a [`Referee`] that carries out what a referee program says.

use std::str::FromStr;

use super::{CRASHED, ENDED, GREETING, RUNNING, STOPPED, split};
use crate::judge::{Dice, Fault, Referee, RefereeError, Run};
use crate::text;

const COMMANDS: [&str; 21] = [
    "send",
    "read",
    "read-line",
    "finish",
    "setting",
    "language",
    "pass",
    "fault",
    "message",
    "at-line",
    "in-source",
    "input",
    "cards",
    "or-charge",
    "situation",
    "chance",
    "sample",
    "explain-ending",
    "advise-on-ending",
    "unreadable",
    "done",
];

/// The connection to a referee program.
pub trait Wire {
    /// Called before each job. Says whether a new process was started for it.
    fn open(&mut self) -> Result<bool, RefereeError>;
    /// One or more lines, without the last line break.
    fn say(&mut self, lines: &str) -> Result<(), RefereeError>;
    fn hear(&mut self) -> Result<String, RefereeError>;
}

pub struct Caller<W> {
    wire: W,
    settings: toml::Table,
    makes_scripts: bool,
}

impl<W: Wire> Caller<W> {
    pub fn new(wire: W, settings: toml::Table) -> Caller<W> {
        Caller { wire, settings, makes_scripts: true }
    }

    fn open(&mut self) -> Result<(), RefereeError> {
        if self.wire.open()? {
            let first = self.wire.hear()?;
            self.makes_scripts = match first.trim_end().strip_prefix(GREETING) {
                Some("") => false,
                Some(" scripts") => true,
                _ => {
                    let first = text::clip(&first, 80);
                    return Err(format!("its first line is `{first}`, not `{GREETING}`").into());
                }
            };
        }
        Ok(())
    }

    /// Sends a heading and then the lines, made printable so that a student's stray carriage return
    /// cannot start a line of the protocol.
    fn say(&mut self, word: &str, numbers: &str, lines: &[String]) -> Result<(), RefereeError> {
        let lines: Vec<&str> = lines.iter().flat_map(|line| line.split('\n')).collect();
        let mut message = format!("{word} {}{numbers}", lines.len());
        for line in lines {
            message += &format!("\n{}", text::printable(line.strip_suffix('\r').unwrap_or(line)));
        }
        self.wire.say(&message)
    }

    fn reply(&mut self, run: &Run, lines: &[String]) -> Result<(), RefereeError> {
        let state = match (run.hit_limit(), run.cut_off(), run.ended()) {
            (true, ..) => STOPPED,
            (_, true, _) => CRASHED,
            (.., true) => ENDED,
            _ => RUNNING,
        };
        self.say(state, "", lines)
    }

    fn setting(&mut self, name: &str) -> Result<(), RefereeError> {
        let spelt = |value: &toml::Value| value.as_str().map_or(value.to_string(), String::from);
        let lines: Vec<String> = match self.settings.get(name.trim()) {
            Some(toml::Value::Array(items)) => items.iter().map(spelt).collect(),
            value => value.into_iter().map(spelt).collect(),
        };
        self.say("setting", "", &lines)
    }

    fn obey(&mut self, command: &str, rest: &str, run: &mut Run) -> Result<(), RefereeError> {
        match command {
            "send" => {
                run.send(rest);
                self.reply(run, &[])?;
            }
            "read" => {
                let printed = run.read();
                self.reply(run, &[printed])?;
            }
            "read-line" => {
                let line = run.read_line();
                self.reply(run, line.as_slice())?;
            }
            "finish" => {
                let lines = run.finish().into_iter().map(|it| format!("{} {}", it.number, it.text));
                let lines: Vec<String> = lines.collect();
                self.reply(run, &lines)?;
            }
            "setting" => self.setting(rest)?,
            "language" => self.say("language", "", &[run.language()])?,
            "pass" => run.pass(rest.trim()),
            "situation" => run.situation(rest.trim()),
            "chance" => {
                let [event, happened @ ("yes" | "no"), probability] =
                    rest.split_whitespace().collect::<Vec<_>>()[..]
                else {
                    return Err("it needs an event, `yes` or `no`, and a probability".into());
                };
                let (over, under) = probability.split_once('/').unwrap_or((probability, "1"));
                run.chance(event, happened == "yes", number::<f64>(over)? / number::<f64>(under)?);
            }
            "sample" => run.sample(split(rest).0, split(rest).1),
            "explain-ending" => run.explain_ending(),
            "advise-on-ending" => run.advise_on_ending(rest),
            "unreadable" => run.unreadable(),
            _ if COMMANDS.contains(&command) => return Err("it must follow a `fault`".into()),
            _ => {
                let hint = text::did_you_mean(command, COMMANDS);
                let advice = "Notes of its own belong on standard error";
                let stop = if hint.is_empty() { "." } else { "" };
                return Err(format!("there is no such command{hint}{stop} {advice}").into());
            }
        }
        Ok(())
    }
}

fn number<T: FromStr>(word: &str) -> Result<T, RefereeError> {
    word.trim().parse().map_err(|_| format!("`{word}` is not a number of the kind needed").into())
}

/// Applies a command that adds to a fault. False if the command is of another kind.
fn add_detail(fault: &mut Fault, command: &str, rest: &str) -> Result<bool, RefereeError> {
    match command {
        "message" => fault.message = rest.into(),
        "or-charge" => fault.payer = Some(rest.trim().into()),
        "at-line" => fault.line = Some(number(rest)?),
        "in-source" => fault.place = Some((split(rest).1.into(), number(split(rest).0)?)),
        "input" => match &mut fault.input {
            Some(input) => *input += &format!("\n{rest}"),
            None => fault.input = Some(rest.into()),
        },
        "cards" => {
            let (label, cards) = rest.rsplit_once(':').ok_or("it needs a label and a colon")?;
            *fault = fault.clone().with_cards(label, cards.split_whitespace().map(String::from));
        }
        _ => return Ok(false),
    }
    Ok(true)
}

impl<W: Wire> Referee for Caller<W> {
    fn script(
        &mut self,
        index: usize,
        dice: &mut Dice,
    ) -> Result<Option<Vec<String>>, RefereeError> {
        self.open()?;
        if !self.makes_scripts {
            return Ok(None);
        }
        self.say("script", &format!(" {} {index}", dice.next_u64() >> 16), &[])?;
        let mut script = Vec::new();
        loop {
            match split(&self.wire.hear()?) {
                ("line", line) => script.push(line.into()),
                ("setting", name) => self.setting(name)?,
                ("done", _) => return Ok(Some(script)),
                ("none", _) => return Ok(None),
                (other, _) => {
                    let other = text::clip(other, 80);
                    return Err(format!("it answered `script` with `{other}`, not `line`").into());
                }
            }
        }
    }

    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        self.open()?;
        self.say("judge", &format!(" {}", run.seed()), run.script())?;
        let mut fault: Option<Fault> = None;
        loop {
            let line = self.wire.hear()?;
            let (command, rest) = split(&line);
            let at_line = |why| format!("it said `{}`, but {why}", text::clip(&line, 120));
            if let Some(fault) = &mut fault
                && add_detail(fault, command, rest).map_err(at_line)?
            {
                continue;
            }
            fault.take().into_iter().for_each(|fault| run.fault(fault));
            match (command, split(rest)) {
                ("done", _) => return Ok(()),
                ("fault", (_, "")) => {
                    return Err(at_line("it needs a check and a cause".into()).into());
                }
                ("fault", (check, cause)) => fault = Some(Fault::new(check, cause, cause)),
                _ => self.obey(command, rest, run).map_err(at_line)?,
            }
        }
    }
}
