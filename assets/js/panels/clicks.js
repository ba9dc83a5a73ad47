// Clicks of which every one must count. Streamlit keeps only the last message that arrives during a run of the
// page's script, so each message carries all the clicks that the page has not yet heard of, numbered.
export class Clicks {
  unheard = [];
  count = 0;

  page(heard, tell) {
    this.tell = tell;
    this.count = Math.max(this.count, heard);
    this.unheard = this.unheard.filter(({ number }) => number > heard);
  }

  add(place) {
    if (!this.tell) return; // the page does not take clicks on this panel
    this.unheard.push({ number: ++this.count, place });
    this.resend();
  }

  resend() {
    if (this.unheard.length) this.tell(this.unheard);
  }
}
