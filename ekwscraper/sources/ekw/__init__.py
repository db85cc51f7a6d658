"""Pure: the land register viewer's pages go in; one register or its violations come out."""
