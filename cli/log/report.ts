import { Exit, type Session } from '../client/session.js';

/** What an import took and what it refused. Each refusal is printed as it happens. */
export class Report {
  imported = 0;
  refused = 0;

  constructor(
    readonly session: Session,
    readonly things: string,
  ) {}

  add(place: string, refusal: string | undefined): void {
    if (refusal === undefined) {
      this.imported++;
      return;
    }
    this.refused++;
    this.session.print({ refused: place, detail: refusal }, `Refused ${place}: ${refusal}`);
  }

  finish(): void {
    const { imported, refused } = this;
    this.session.print({ imported, refused }, `Imported ${imported} ${this.things}, and refused ${refused}.`);
    if (refused > 0) process.exitCode = Exit.rejected;
  }
}
