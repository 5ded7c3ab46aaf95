// Mantine's own search matches anywhere in a label, so that "male" would offer "Female" first.
(window.dashMantineFunctions ??= {}).wordStarts = ({ options, search }) => {
  const words = (text) =>
    text
      .normalize("NFD")
      .replace(/\p{M}/gu, "")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const wanted = words(search);
  const matches = ({ label }) => wanted.every((start) => words(label).some((word) => word.startsWith(start)));
  return options.map(({ group, items }) => ({ group, items: items.filter(matches) }));
};
