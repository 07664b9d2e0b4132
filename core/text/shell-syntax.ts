import { parse, type SyntaxNode } from 'unbash';

/** Every node of a shell script's tree, each after those inside it. */
export function syntaxOf(script: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [];
  // The parser fills in much of its tree only when asked, and serialising asks for all of it.
  JSON.parse(JSON.stringify(parse(script)), (_key, node) => {
    if (node?.type) nodes.push(node);
    return node;
  });
  return nodes;
}
