// Whether each word that was typed is in a student's search key. Words are folded as
// `directory::words` folds them: by way of capitals, so that ı is i and ß is ss.
function searchFor(typed) {
  const fold = (word) =>
    word.normalize("NFKD").replace(/[^\p{L}\p{N}]|ʻ/gu, "").toUpperCase().toLowerCase().replace(/ς/g, "σ");
  const words = typed.split(/[\s,_]+/).map(fold);
  return (key) => words.every((word) => key.includes(word));
}
