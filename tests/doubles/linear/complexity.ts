import { Kind, valueFromASTUntyped } from 'graphql';

/** A query's price by Linear's documented formula: 0.1 a scalar, 1 an object, and a page times its size. */
export function complexityOf(document, variables) {
  const fragmentNamed = (name) => document.definitions.find((definition) => definition.name?.value === name);

  function priceOf(node, pageSize) {
    if (node.kind === Kind.FRAGMENT_SPREAD) return priceOfChildren(fragmentNamed(node.name.value), pageSize);
    if (node.kind === Kind.INLINE_FRAGMENT) return priceOfChildren(node, pageSize);
    if (node.selectionSet === undefined) return 0.1;
    const size = node.arguments.find(({ name }) => name.value === 'first' || name.value === 'last');
    const price = 1 + priceOfChildren(node, size ? valueFromASTUntyped(size.value, variables) : 50);
    return node.name.value === 'nodes' ? price * pageSize : price;
  }

  function priceOfChildren(node, pageSize) {
    return node.selectionSet.selections.reduce((sum, child) => sum + priceOf(child, pageSize), 0);
  }

  return Math.ceil(priceOfChildren(document.definitions.find(({ kind }) => kind === Kind.OPERATION_DEFINITION)));
}
