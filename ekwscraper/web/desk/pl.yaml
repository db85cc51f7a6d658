Register desk: Księgi wieczyste
