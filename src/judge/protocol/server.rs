//! The referee program's side, for a referee that is written in Rust.

use std::io::{BufRead, Write};

use super::{CRASHED, GREETING, RUNNING, STOPPED, split};
use crate::error::{Doing, Error, Result};
use crate::judge::referee::{Link, Observations};
use crate::judge::transcript::Transcript;
use crate::judge::{Dice, Fault, Line, Referee, RefereeError, Run, Trial};
use crate::result::Evidence;

/// Makes a [`Referee`] into a referee program, which `[referee] program` can name once it is built.
/// It returns when labcheck has no more runs to judge.
///
/// ```no_run
/// # use labcheck::{Referee, RefereeError, Run};
/// # struct OneDie;
/// # impl Referee for OneDie {
/// #     fn judge(&mut self, _: &mut Run) -> Result<(), RefereeError> { Ok(()) }
/// # }
/// fn main() -> Result<(), RefereeError> {
///     labcheck::serve(OneDie, std::io::stdin().lock(), std::io::stdout())
/// }
/// ```
pub fn serve(
    mut referee: impl Referee,
    mut input: impl BufRead,
    mut output: impl Write,
) -> Result<(), RefereeError> {
    let mut peer = Peer { input: &mut input, output: &mut output };
    peer.say(&[format!("{GREETING} scripts")])?;
    while let Some(Message { word, numbers, lines }) = peer.hear()? {
        let mut commands = match (word.as_str(), &numbers[..]) {
            ("script", &[seed, index, ..]) => {
                let Some(script) = referee.script(index as usize, &mut Dice::new(seed))? else {
                    peer.say(&["none".into()])?;
                    continue;
                };
                let lines = script.iter().flat_map(|line| line.split('\n'));
                lines.map(|line| format!("line {line}")).collect()
            }
            ("judge", &[seed, ..]) => {
                let trial = Trial { script: lines, ..Trial::seeded(seed) };
                let peer = Peer { input: &mut *peer.input, output: &mut *peer.output };
                let remote = Remote { peer, state: RUNNING.into(), lines: Vec::new() };
                let mut run = Run::over(remote, &trial);
                referee.judge(&mut run)?;
                report(run.close()?.1)
            }
            _ => return Err(format!("`{word}` is not a job of the referee protocol").into()),
        };
        commands.push("done".into());
        peer.say(&commands)?;
    }
    Ok(())
}

/// The referee's observations as commands. Faults and situations stay in the order in which they
/// came, since that decides which check a fault is charged to.
fn report(said: Observations) -> Vec<String> {
    let mut commands: Vec<String> = said.passed.iter().map(|id| format!("pass {id}")).collect();
    for named in 0..=said.situations.len() {
        let faults = said.faults.iter().filter(|fault| fault.after_situations == named);
        commands.extend(faults.flat_map(fault_commands));
        commands.extend(said.situations.get(named).map(|name| format!("situation {name}")));
    }
    for (event, happened, probability) in &said.chances {
        let happened = if *happened { "yes" } else { "no" };
        commands.push(format!("chance {event} {happened} {probability}"));
    }
    commands.extend(said.samples.iter().map(|(check, value)| format!("sample {check} {value}")));
    commands.extend(said.ending_explained.then(|| "explain-ending".into()));
    commands.extend(said.ending_advice.map(|advice| format!("advise-on-ending {advice}")));
    commands.extend(said.unreadable.then(|| "unreadable".into()));
    commands
}

fn fault_commands(fault: &Fault) -> Vec<String> {
    let Fault { check, cause, message, line, place, input, evidence, payer, .. } = fault;
    let mut commands = vec![format!("fault {check} {cause}"), format!("message {message}")];
    commands.extend(payer.iter().map(|check| format!("or-charge {check}")));
    commands.extend(line.map(|line| format!("at-line {line}")));
    commands.extend(place.iter().map(|(file, line)| format!("in-source {line} {file}")));
    commands.extend(input.iter().flat_map(|all| all.split('\n')).map(|it| format!("input {it}")));
    for evidence in evidence {
        let Evidence::Cards { hands } = evidence else { continue };
        commands
            .extend(hands.iter().map(|it| format!("cards {}: {}", it.label, it.cards.join(" "))));
    }
    commands
}

struct Peer<'a> {
    input: &'a mut dyn BufRead,
    output: &'a mut dyn Write,
}

struct Message {
    word: String,
    numbers: Vec<u64>,
    lines: Vec<String>,
}

impl Peer<'_> {
    fn say(&mut self, commands: &[String]) -> Result<()> {
        let text: String = commands.iter().map(|it| it.replace(['\n', '\r'], " ") + "\n").collect();
        let written = self.output.write_all(text.as_bytes());
        written.and_then(|()| self.output.flush()).doing("write to labcheck")
    }

    fn hear(&mut self) -> Result<Option<Message>> {
        let mut lines = (&mut self.input).lines().map(|line| line.doing("read from labcheck"));
        let Some(head) = lines.next().transpose()? else { return Ok(None) };
        let (word, numbers) = split(&head);
        let mut numbers = numbers.split(' ').map_while(|number| number.parse::<u64>().ok());
        let lines = lines.take(numbers.next().unwrap_or(0) as usize).collect::<Result<_>>()?;
        Ok(Some(Message { word: word.into(), numbers: numbers.collect(), lines }))
    }

    fn ask(&mut self, command: String) -> Result<Message> {
        self.say(&[command])?;
        self.hear()?.ok_or_else(|| Error::Usage("labcheck ended in the middle of a run".into()))
    }
}

/// A run in labcheck's process, as the referee program sees it.
struct Remote<'a> {
    peer: Peer<'a>,
    state: String,
    /// The reply to `finish`.
    lines: Vec<String>,
}

impl Remote<'_> {
    /// For a command whose reply starts with the state of the student's program.
    fn ask(&mut self, command: String) -> Result<Vec<String>> {
        let Message { word, lines, .. } = self.peer.ask(command)?;
        self.state = word;
        Ok(lines)
    }
}

impl Link for Remote<'_> {
    fn language(&mut self) -> Result<String> {
        Ok(self.peer.ask("language".into())?.lines.concat())
    }

    fn send(&mut self, text: &str) -> Result<()> {
        text.split('\n').try_for_each(|line| self.ask(format!("send {line}")).map(drop))
    }

    fn read(&mut self) -> Result<String> {
        Ok(self.ask("read".into())?.join("\n"))
    }

    fn read_line(&mut self) -> Result<Option<String>> {
        Ok(self.ask("read-line".into())?.pop())
    }

    fn finish(&mut self) -> Result<()> {
        self.ask("finish".into()).map(|lines| self.lines = lines)
    }

    fn ended(&self) -> bool {
        self.state != RUNNING
    }

    fn cut_off(&self) -> bool {
        [CRASHED, STOPPED].contains(&self.state.as_str())
    }

    fn hit_limit(&self) -> bool {
        self.state == STOPPED
    }

    fn lines(&self) -> Vec<Line<'_>> {
        let lines = self.lines.iter().map(|line| split(line)).map(|(number, text)| Line {
            number: number.parse().unwrap_or(0),
            text: text.into(),
            before_input: false,
        });
        lines.collect()
    }

    fn close(self: Box<Self>) -> Result<Transcript> {
        Ok(Transcript::default())
    }
}
