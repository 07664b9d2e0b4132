export class CsvReader {
  #rest = '';

  push(chunk) {
    const lines = (this.#rest + chunk).split('\n');
    this.#rest = lines.pop();
    return lines.filter((line) => line !== '').map((line) => line.split(','));
  }

  end() {
    return this.push('\n');
  }
}
