//go:build manuals

package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

// addManuals adds a command that writes the man pages. Only make dist builds it,
// which keeps a Markdown renderer out of the product.
func addManuals(root *cobra.Command) {
	root.DisableAutoGenTag = true
	root.AddCommand(&cobra.Command{
		Use: "manuals DIR", Hidden: true, Args: cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "optimize " + currentVersion()}, args[0])
		},
	})
}
