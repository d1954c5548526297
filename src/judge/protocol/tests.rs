use super::serve;
use crate::judge::{Referee, RefereeError, Run};

struct Adviser;

impl Referee for Adviser {
    fn judge(&mut self, run: &mut Run) -> Result<(), RefereeError> {
        let language = run.language();
        assert!(!run.ended(), "the reply to `language` is not the program's state");
        run.advise_on_ending(format!("Mind the loops\nof {language}"));
        Ok(())
    }
}

#[test]
fn a_served_referee_asks_for_the_language_and_gives_advice() {
    let mut said = Vec::new();
    serve(Adviser, &b"judge 0 7\nlanguage 1\ncpp\n"[..], &mut said).unwrap();
    assert_eq!(
        String::from_utf8(said).unwrap(),
        "referee 1 scripts\nlanguage\nadvise-on-ending Mind the loops of cpp\ndone\n"
    );
}
