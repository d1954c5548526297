//! A referee program in Rust. The task: after a typed name, print one roll of a die.

use labcheck::{Dice, Fault, Referee, RefereeError, Run};

struct OneDie;

impl Referee for OneDie {
    fn script(&mut self, _: usize, dice: &mut Dice) -> Result<Option<Vec<String>>, RefereeError> {
        Ok(Some(vec![dice.pick(&["Ada", "Alan", "Grace"]).into()]))
    }

    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        run.send(run.script().first().map_or("Ada", String::as_str));
        let last = run.finish().pop().map(|line| (line.number, line.text.into_owned()));
        let (line, text) = last.unwrap_or((1, String::new()));
        match text.rsplit(' ').next().and_then(|word| word.parse::<u32>().ok()) {
            Some(roll @ 1..=6) => {
                run.pass("roll");
                run.chance("six", roll == 6, 1.0 / 6.0);
            }
            _ if run.cut_off() => {}
            _ => {
                let message = format!("`{text}` does not end with a number from 1 to 6");
                run.fault(Fault::new("roll", "No roll is shown", message).at_line(line));
            }
        }
        Ok(())
    }
}

fn main() -> Result<(), RefereeError> {
    labcheck::serve(OneDie, std::io::stdin().lock(), std::io::stdout())
}
