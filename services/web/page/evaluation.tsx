/** The entry point of an evaluation's report, whose data is in the file itself. */

import './styles/index.css';
import { render } from 'preact';
import type { EvaluationReport } from '../../evals/report/report.ts';
import { EvaluationPage } from './evaluation/evaluation-page.tsx';
import { setTitle } from './lib/address.ts';

const report: EvaluationReport = JSON.parse(document.getElementById('evaluation')?.textContent ?? '');

setTitle(`Evaluation of ${report.suite}`);
render(<EvaluationPage report={report} />, document.body);
