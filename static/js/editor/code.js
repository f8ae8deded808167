/* Shows one file at a time in Ace. Each file keeps its own cursor and undo history. */
const { ace } = window;
// Ace would otherwise add <style> elements and start workers from blobs, and the site's policy forbids both.
ace.config.set("useStrictCSP", true);
const modes = ace.require("ace/ext/modelist");

export function createCode(node, edited) {
  const editor = ace.edit(node, {
    theme: { cssClass: "ace-ringside" },
    showPrintMargin: false,
    // Escape leaves the text, so that Tab can go on through the page.
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Code",
  });
  const sessions = new WeakMap();
  let isReplacing = false;

  function sessionOf(file) {
    if (!sessions.has(file)) {
      const session = ace.createEditSession(file.text);
      session.setOptions({ useWorker: false, wrap: true, mode: modes.getModeForPath(file.path).mode });
      ace.require("ace/ext/whitespace").detectIndentation(session);
      const entry = { session, text: file.text };
      session.on("change", () => {
        if (isReplacing) return;
        entry.text = session.getValue();
        edited(file, entry.text);
      });
      sessions.set(file, entry);
    }
    return sessions.get(file);
  }

  return {
    show(file) {
      const entry = sessionOf(file);
      if (entry.text !== file.text) {
        const cursor = entry.session.selection.getCursor();
        entry.text = file.text;
        isReplacing = true;
        // Through its document, so that it can be undone.
        entry.session.doc.setValue(file.text);
        isReplacing = false;
        entry.session.selection.moveTo(cursor.row, cursor.column);
      }
      if (editor.session !== entry.session) editor.setSession(entry.session);
    },
    focus: () => editor.focus(),
    goTo(line) {
      editor.resize();
      editor.gotoLine(line, 0, false);
      editor.focus();
    },
  };
}
