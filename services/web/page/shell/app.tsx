import './shell.css';
import { useEffect } from 'preact/hooks';
import { Board } from '../board/board.tsx';
import { connection } from '../data/api.ts';
import { useResource } from '../data/resource.ts';
import { currentAddress, go, usePath } from '../lib/address.ts';
import { useStore } from '../lib/store.ts';
import { OverviewPage } from '../overview/overview.tsx';
import { ReportPage } from '../report/report.tsx';
import { TaskPage } from '../task/task.tsx';
import { Boundary } from '../ui/boundary.tsx';
import { Button } from '../ui/button.tsx';
import { Empty } from '../ui/states.tsx';
import { Toasts } from '../ui/toasts.tsx';
import { Header } from './header.tsx';
import { NotFound, Pending } from './pending.tsx';
import { SignIn } from './sign-in.tsx';

/** A run's or a pull request's own address leads to a tab of its task. */
function ToTask({ from, tab }: { from: string; tab: string }) {
  const { data, failure } = useResource<{ identifier: string }>(from, { isFixed: true });
  useEffect(() => {
    if (data) go(`/tasks/${data.identifier}/${tab}${new URL(currentAddress()).hash}`, 'replaceState');
  }, [data, tab]);
  return <Pending failure={failure} />;
}

function View({ path: [view, id, tab, run] }: { path: string[] }) {
  if (view === undefined) return <Board />;
  if (view === 'overview') return <OverviewPage />;
  if (view === 'report') return <ReportPage />;
  if (view === 'tasks' && id) return <TaskPage identifier={id} tab={tab} run={run} />;
  if (view === 'runs' && id) return <ToTask from={`/runs/${id}`} tab={`runs/${id}`} />;
  if (view === 'pulls' && id) return <ToTask from={`/pulls/${id}`} tab="changes" />;
  return <NotFound message="There is no page at this address." />;
}

const broken = (
  <Empty icon="alert" tone="bad" title="This view could not be drawn">
    <p>Drover may have been upgraded since the page was opened. Anything that you typed is kept.</p>
    <Button onClick={() => location.reload()}>Reload</Button>
  </Empty>
);

export function App() {
  const path = usePath();
  if (useStore(connection) === 'signed_out') return <SignIn />;
  return (
    <>
      <Header view={path[0]} />
      <main>
        <Boundary key={path.slice(0, 2).join('/')} fallback={broken}>
          <View path={path} />
        </Boundary>
      </main>
      <Toasts />
    </>
  );
}
